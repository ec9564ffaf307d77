// Run with tsx after a change to src/domain/config.ts, then format the result with Biome.
import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/config/parse-config.ts';

writeFileSync(new URL('agent-fix.schema.json', import.meta.url), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
