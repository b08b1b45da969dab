import './compaction.ts';
import './context-makeup.ts';
import './response.ts';
import './session.ts';
