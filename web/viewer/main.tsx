import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/shell.css';
import './styles/text.css';
import './styles/runs.css';
import './styles/run.css';
import './styles/panel.css';
import './styles/compare.css';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import { startSession } from './session.ts';

startSession();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
