import type { CSSProperties, ReactNode } from 'react';
import { percent } from '../../../src/client/amounts.ts';
import type { PassRateFragment as Rate } from '../../generated/graphql.ts';
import { keyed } from '../format.ts';
import { runLink } from '../route.ts';
import type { Report } from './format.ts';

interface Group {
  label: string;
  passed: number;
  failed: number;
  passRate: Rate | null;
}

const MAX_TICKS = 25;
const GRID = [1, 0.5, 0];

const inWords = ({ value, low, high }: Rate): string => `${percent(value)} (${percent(low)} to ${percent(high)})`;

/** The style sheet draws the interval and its dot from these, across or upright. */
const placeOf = ({ value, low, high }: Rate): CSSProperties =>
  ({ '--value': value, '--low': low, '--high': high }) as CSSProperties;

export function RateTable<Row extends Group>({ rows, extra }: { rows: Row[]; extra?(row: Row): string }): ReactNode {
  return (
    <table className="rates">
      <tbody>
        {keyed(rows).map(([key, row]) => (
          <tr key={key}>
            <th scope="row">{row.label}</th>
            <td>
              {row.passed} of {row.passed + row.failed}
            </td>
            <td className="scale">{row.passRate && <div className="interval" style={placeOf(row.passRate)} />}</td>
            <td>{row.passRate && inWords(row.passRate)}</td>
            {extra && <td className="faint">{extra(row)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** The pass rate of reruns from before each step that was tried, with its 95% interval. */
export function StepPlot({ report: { run, stepRates, blame } }: { report: Report }): ReactNode {
  const stepCount = Math.max(run?.modelCallCount ?? 1, stepRates.at(-1)?.step ?? 1);
  const across = (step: number): CSSProperties => ({ left: `${(100 * (step - 0.5)) / stepCount}%` });
  const ticks: Report['stepRates'] = [];
  for (const rate of stepRates) {
    if (rate.step - (ticks.at(-1)?.step ?? -Infinity) >= stepCount / MAX_TICKS) ticks.push(rate);
  }
  return (
    <figure className="step-plot" aria-label="Pass rate by step">
      <div className="area">
        {GRID.map((share) => (
          <span key={share} className="grid-line" style={{ bottom: percent(share) }}>
            <span>{percent(share)}</span>
          </span>
        ))}
        {stepRates.map(({ step, checkpoint, passed, failed, passRate }) => {
          if (!passRate) return null;
          const isGuilty = Boolean(checkpoint) && checkpoint?.id === blame?.checkpoint?.id;
          const label = `${isGuilty ? 'Guilty step' : 'Step'} at ${checkpoint?.index}: ${passed} of ${passed + failed} pass, ${inWords(passRate)}`;
          return (
            <a
              key={step}
              className={isGuilty ? 'upright-interval guilty' : 'upright-interval'}
              style={{ ...across(step), ...placeOf(passRate) }}
              href={runLink(run?.id ?? '', checkpoint?.id)}
              title={label}
            >
              <span className="unseen">{label}</span>
            </a>
          );
        })}
        {ticks.map(({ step, checkpoint }) => (
          <span key={step} className="tick" style={across(step)}>
            {checkpoint?.index}
          </span>
        ))}
      </div>
      <figcaption className="faint">How often a rerun from before each step passes, with its 95% interval</figcaption>
    </figure>
  );
}
