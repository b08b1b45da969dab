/** The first keys of the advisory locks. They spell "ocd" and a number, to stay clear of other users of the database. */
const BASE = 0x6f636400;

export const MIGRATION_LOCK = `${BASE}, 0`;
/** Writers share it. Deleting and freeing take it alone, so content that a write has found cannot vanish under it. */
export const CONTENT_LOCK = `${BASE + 1}, 0`;
/** With a gateway's number: its connection holds this, which keeps out a second with the same name. */
export const GATEWAY_LOCKS = BASE + 2;
/** With a server's number: its connection holds this, which shows that its holds and its open runs still count. */
export const SERVER_LOCKS = BASE + 3;
export const CHANNEL = 'ocdt_changes';
