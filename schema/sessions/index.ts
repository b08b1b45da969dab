import './compaction.ts';
import './context-makeup.ts';
import './session.ts';
