import 'graphiql/setup-workers/vite';
import 'graphiql/style.css';
import './page.css';
import { createTransport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import { createRoot } from 'react-dom/client';
import { createClient } from '../../src/client/client.ts';
import { ExampleRunDocument, type ExampleRunQuery } from '../generated/graphql.ts';
import { dropToken, isRefusal, signedFetch, storedToken } from '../token.ts';
import { exampleTabs, fillSavedTabs, keepOnlySavedTabs } from './examples.ts';
import { linkedOperation } from './link.ts';
import { createSocket } from './socket.ts';

const url = `${location.origin}/graphql`;

// The token is added below GraphiQL, which therefore cannot save it with its tabs or history.
const transport = createTransport({
  url,
  fetch: signedFetch,
  supportedMethods: ['POST'],
  enableIncrementalDelivery: false,
  subscriptionClient: createSocket(url.replace(/^http/, 'ws')),
});

/** Gives nothing if the service refuses: the page is still worth showing. */
async function lookAround(): Promise<ExampleRunQuery | undefined> {
  try {
    return await createClient({ url, token: storedToken }).request(ExampleRunDocument);
  } catch (error) {
    if (!isRefusal(error) || !storedToken()) return undefined;
    dropToken();
    return lookAround();
  }
}

const linked = linkedOperation(location.hash);
// The operation becomes a saved tab. Left in the URL, it would come back as a new one after each edit and reload.
if (linked) history.replaceState(null, '', location.pathname);
const found = await lookAround();
keepOnlySavedTabs();
fillSavedTabs(found);
const examples = exampleTabs(found);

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
  >
    {!found?.authorized && (
      <GraphiQL.Footer>
        <p className="sign-in-hint">
          This browser is not signed in. For what needs the token, run <code>ocdt open</code>, or paste it in the{' '}
          <a href="/">viewer</a>.
        </p>
      </GraphiQL.Footer>
    )}
  </GraphiQL>,
);
