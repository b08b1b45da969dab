import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { describeOpenClawCall } from '../../../src/host/openclaw-calls.ts';
import { hostConformance } from '../../host/conformance.ts';
import { writeFiles } from '../../workspace/support.ts';
import { doing } from '../support/obedient-script.ts';

/** A plugin's tool is behind Tool Search. */
const asAsked = (call) => (call.name === 'save_report' ? viaToolSearch(call.name, call.args) : call);

export function openClawConformance(rig) {
  hostConformance(() => {
    // OpenClaw refuses to work in a workspace that has been emptied, as it would be after this suite.
    writeFiles(rig.gateway.workspaceDir, { 'README.md': 'A workspace.\n' });
    return {
      workspaceDir: rig.gateway.workspaceDir,
      describeCall: describeOpenClawCall,
      doing: (...calls) => doing(...calls.map(asAsked)),
      failing: '#refuse',
      record: (prompt) => rig.record(prompt),
      fork: (checkpoint, config) => rig.fork(checkpoint, config),
      effects: () => rig.gateway.marks().filter(({ tool }) => tool === 'save_report').length,
    };
  });
}
