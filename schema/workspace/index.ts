import './snapshot.ts';
import './changes.ts';
import './scrub.ts';
