import './experiment.ts';
import './operations.ts';
import './fix.ts';
import './subscription.ts';
