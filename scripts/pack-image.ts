// Usage: pack-image.ts NAME FILE
import { mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { packImage } from '../test/sandbox/image/pack.ts';

const [name, file] = process.argv.slice(2) as [string, string];
mkdirSync(dirname(file), { recursive: true });
await packImage(name, resolve(file));
console.log(`Packed ${name} in ${file}. Load it with: docker load -i ${file}`);
