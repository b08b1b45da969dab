export const PLUGIN_ID = 'openclaw-debug-toolkit';
export const VERSION = '0.3.0';

/** Where a service is, unless its options say otherwise. */
export const DEFAULTS = { host: '127.0.0.1', port: 7887, storeDir: '~/.ocdt/runs' };

export const CONVERSATION_ACCESS_REMEDY =
  'Nothing can be recorded without conversation access. Add this to openclaw.json and restart the gateway: ' +
  `{"plugins":{"entries":{"${PLUGIN_ID}":{"hooks":{"allowConversationAccess":true}}}}}`;
