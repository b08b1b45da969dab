import { CircleX, Flag, MessageSquare, Sparkles, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Step } from './steps.ts';

const ICONS = { start: MessageSquare, model: Sparkles, tool: Wrench, end: Flag };

export function StepIcon({ kind, failed }: Pick<Step, 'kind' | 'failed'>): ReactNode {
  const Icon = ICONS[kind];
  return failed ? <CircleX className="bad-text" aria-label="Failed" /> : <Icon className={`step-icon ${kind}`} />;
}
