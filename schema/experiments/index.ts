import './experiment.ts';
import './operations.ts';
import './subscription.ts';
