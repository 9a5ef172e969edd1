import { API_VERSION } from './fields.ts';
import type { Kind } from './kinds.ts';
import { requiredFields } from './schema.ts';
import type { Schema } from './schema.ts';

const INTRODUCTION = `# API reference

<!-- Written by "node api/generate.ts" from the schemas in api/. Edit those. -->

All kinds are namespaced, in \`${API_VERSION}\`. \`kubectl explain\` shows the same text, and \`kubectl get mullion\` lists them all.

A duration is whole \`d\`, \`h\`, \`m\`, \`s\` and \`ms\` parts, such as \`90s\` or \`1h30m\`. An expression is CEL. A Secret key is
\`{name: ..., key: ...}\`, for a Secret in the same namespace.`;

/** The reference page: a table for each object, and one only for an object that occurs in several places. */
export function buildReference(kinds: readonly Kind[]): string {
  const page = new ReferencePage();
  for (const kind of kinds) page.addKind(kind);
  return `${[INTRODUCTION, ...page.blocks].join('\n\n')}\n`;
}

class ReferencePage {
  readonly blocks: string[] = [];
  /** The title of each object's section, by its fields and rules as JSON. */
  private readonly titles = new Map<string, string>();

  addKind({ kind, description, shortNames, rules, spec, status }: Kind): void {
    const facts = [
      description,
      `Short names: ${shortNames.map(code).join(', ')}.`,
      ...rules.map(({ message }) => message),
    ];
    this.blocks.push(`## ${kind}`, facts.join(' '));
    this.addObject(`${kind} spec`, spec);
    this.addObject(`${kind} status`, status);
  }

  private addObject(title: string, schema: Schema): void {
    const sections: [string, Schema][] = [];
    const rows = Object.entries(schema.properties ?? {}).map(([name, field]) => {
      const childTitle = title.startsWith('AggregationFlow spec') ? name : `${title}.${name}`.replace(' spec.', ' ');
      const type = this.typeOf(field, childTitle, sections);
      const byDefault = requiredFields(schema).includes(name) ? 'required' : defaultOf(field);
      return [code(name), type, byDefault, field.description ?? ''];
    });
    const table = [['Field', 'Type', 'Default', 'Meaning'], ['---', '---', '---', '---'], ...rows];
    this.blocks.push(
      `### ${title}`,
      table.map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`).join('\n'),
    );
    const rules = (schema.rules ?? []).map(({ message }) => `- ${message}`);
    if (rules.length > 0) this.blocks.push('It may be refused with:', rules.join('\n'));
    for (const [childTitle, child] of sections) this.addObject(childTitle, child);
  }

  private typeOf(schema: Schema, title: string, sections: [string, Schema][]): string {
    const { items, additionalProperties, properties = {} } = schema;
    if (items) return `list of ${this.typeOf(items, title, sections)}`;
    if (typeof additionalProperties === 'object') return `map of ${this.typeOf(additionalProperties, title, sections)}`;
    const names = Object.keys(properties).join();
    if (names === '') return scalarType(schema);
    if (names === 'name,key') return 'Secret key';
    const shape = JSON.stringify([properties, schema.rules]);
    if (!this.titles.has(shape)) {
      this.titles.set(shape, title);
      sections.push([title, schema]);
    }
    const anchor = this.titles.get(shape)?.toLowerCase().replaceAll('.', '').replaceAll(' ', '-');
    return `[object](#${anchor})`;
  }
}

function scalarType({ enum: values, textKind, type, anyOf, minimum, maximum, additionalProperties }: Schema): string {
  if (values) return values.map(code).join(', ');
  if (type === undefined && anyOf === undefined) return 'string, or list of strings';
  if (type === 'integer')
    return Number(maximum) < 2 ** 31 - 1 ? `integer, ${Number(minimum)} to ${Number(maximum)}` : type;
  if (additionalProperties === false) return code('{}');
  return textKind ?? type ?? 'quantity';
}

function defaultOf({ default: value }: Schema): string {
  const text = JSON.stringify(value)?.replaceAll('":', ': ').replaceAll('"', '');
  return text === undefined || text === '{}' ? '' : code(text);
}

function code(text: string): string {
  return `\`${text}\``;
}
