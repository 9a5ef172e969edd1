import { printJson } from '../values/json.ts';
import type { Call, Syntax } from './syntax.ts';

/** The same text for expressions that differ only in spaces, quotes, comments and needless brackets. */
export function syntaxText(node: Syntax): string {
  switch (node.kind) {
    case 'literal':
      return (node.value instanceof Uint8Array ? 'b' : '') + printJson(node.value);
    case 'name':
      return node.name;
    case 'select':
      return `${operandText(node.target)}.${node.field}`;
    case 'list':
      return `[${node.items.map(syntaxText).join(', ')}]`;
    case 'map':
      return `{${node.entries.map(([key, value]) => `${syntaxText(key)}: ${syntaxText(value)}`).join(', ')}}`;
    case 'call':
      return callText(node);
  }
}

const OPERATOR = /^(?:_[^\w[]|[!-]_|@in)/;

function callText({ name, target, args }: Call): string {
  if (name === '_[_]') return `${operandText(args[0]!)}[${syntaxText(args[1]!)}]`;
  if (!OPERATOR.test(name))
    return `${target ? `${operandText(target)}.` : ''}${name}(${args.map(syntaxText).join(', ')})`;
  const first = operandText(args[0]!);
  if (args.length === 1) return name.charAt(0) + first;
  if (args.length === 3) return `${first} ? ${operandText(args[1]!)} : ${operandText(args[2]!)}`;
  return `${first} ${name.replace(/[_@]/g, '')} ${operandText(args[1]!)}`;
}

function operandText(node: Syntax): string {
  return node.kind === 'call' && OPERATOR.test(node.name) ? `(${callText(node)})` : syntaxText(node);
}
