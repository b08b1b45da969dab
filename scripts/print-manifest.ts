// Writes the options' schema into openclaw.plugin.json, where OpenClaw checks a config before it loads the plugin.
import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { optionsSchema } from '../src/settings.ts';

const file = new URL('../openclaw.plugin.json', import.meta.url);
const { $schema: _dialect, ...configSchema } = z.toJSONSchema(optionsSchema, { io: 'input', target: 'draft-7' });
writeFileSync(file, `${JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), configSchema }, null, 2)}\n`);
