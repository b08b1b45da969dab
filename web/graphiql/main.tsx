import 'graphiql/setup-workers/vite';
import 'graphiql/style.css';
import './page.css';
import { createTransport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import { createClient } from 'graphql-ws/client';
import { createRoot } from 'react-dom/client';
import { signedFetch, storedToken } from '../token.ts';
import { exampleTabs } from './examples.ts';
import { linkedOperation } from './link.ts';

const url = `${location.origin}/graphql`;

// The token is added below GraphiQL, which therefore cannot save it with its tabs or history.
const transport = createTransport({
  url,
  fetch: signedFetch,
  supportedMethods: ['POST'],
  enableIncrementalDelivery: false,
  subscriptionClient: createClient({
    url: url.replace(/^http/, 'ws'),
    connectionParams: () => ({ token: storedToken() }),
  }),
});

const linked = linkedOperation(location.hash);
// The operation becomes a saved tab. Left in the URL, it would come back as a new one after each edit and reload.
if (linked) history.replaceState(null, '', location.pathname);
const examples = await exampleTabs();

createRoot(document.getElementById('root') as HTMLElement).render(
  <GraphiQL
    transport={transport}
    defaultTabs={(linked ? [linked, ...examples] : examples).map((tab) => ({ variables: null, ...tab }))}
    initialQuery={linked?.query}
    initialVariables={linked?.variables}
    defaultEditorToolsVisibility="variables"
    showPersistHeadersSettings={false}
    brand={
      <a className="viewer-link" href="/">
        ← Viewer
      </a>
    }
  />,
);
