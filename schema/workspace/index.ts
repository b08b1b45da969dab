import './snapshot.ts';
import './changes.ts';
