/** The ways in which YAML reads an expression, or a name, as something that its author did not mean. */
import { isScalar, Scalar, visit } from 'yaml';
import type { Node, YAMLError, YAMLMap } from 'yaml';

export interface Trap {
  readonly offset: number;
  readonly message: string;
  readonly warning?: boolean;
}

const QUOTE_IT = 'Put the whole value in single quotes, or after ">-" on a line of its own.';
const TEMPLATE = 'This looks like a template. Render it first, as with "helm template".';
const NO_BREAK_SPACE = 'This line has a no-break space, as text from a web page may. Use a plain space.';
const KUBECTL_TRUE = /^(y|Y|yes|Yes|YES|on|On|ON)$/;
const KUBECTL_FALSE = /^(n|N|no|No|NO|off|Off|OFF)$/;

/** Some of the parser's messages quote the file, which may be a Secret. Those are replaced or cut. */
export function syntaxMessage({ code, message }: YAMLError, line: string): string {
  if (/\{\{.*\}\}/.test(line) && /\{\{-? ?[.$a-z]/.test(line)) return TEMPLATE;
  if (line.startsWith('```')) return 'This is a Markdown fence, not YAML. Remove it.';
  if (/^(<{7}|={7}|>{7})/.test(line)) return 'This is the mark of a merge conflict. Resolve it.';
  if (/^\s*\/[/*]/.test(line)) return 'JSON has no comments, and those of YAML start with "#".';
  if (line.includes('\u00a0')) return NO_BREAK_SPACE;
  if (code === 'TAG_RESOLVE_FAILED') return `YAML reads a leading "!" as a tag. ${QUOTE_IT}`;
  if (code === 'BAD_DQ_ESCAPE') return 'In double quotes, YAML reads a backslash as an escape. Use single quotes.';
  if (code === 'TAB_AS_INDENT') return 'YAML is indented with spaces, and this line has a tab.';
  if (code === 'DUPLICATE_KEY')
    return 'This field is written twice. If a new manifest starts here, put a line of "---" before it.';
  if (code === 'BLOCK_AS_IMPLICIT_KEY') {
    return `YAML reads ": " inside a value as the start of a map. ${QUOTE_IT} If it is no value, check the indentation of the next line.`;
  }
  const fault = `This is not valid YAML: ${message.replace(/: .*/s, '')}.`;
  return code === 'UNEXPECTED_TOKEN' && /: +["'[{]/.test(line) ? `${fault} If it is an expression: ${QUOTE_IT}` : fault;
}

/** To follow the message of an expression that does not compile. */
export function quotingHint({ type, value, comment }: Scalar): string {
  const text = String(value);
  const quoted = type === Scalar.QUOTE_DOUBLE || type === Scalar.QUOTE_SINGLE;
  if (quoted && /^[\p{L}\d_][\p{L}\d_ -]*$/u.test(text)) {
    return ` YAML takes the quotes off, so this is a name and not text. For the text, write '"${text}"'.`;
  }
  const openString = /["']/.test(withoutStrings(text));
  return type === Scalar.PLAIN && comment && openString
    ? ` YAML reads " #" as the start of a comment. ${QUOTE_IT}`
    : '';
}

export function findTraps(root: Node): Trap[] {
  const traps: Trap[] = [];
  visit(root, {
    Map(role, map) {
      if (role === 'key') traps.push({ offset: map.range?.[0] ?? 0, message: TEMPLATE });
      if (map.flow) traps.push(...splitAtComma(map));
    },
    Scalar(role, { type, value, range }) {
      const offset = range?.[0] ?? 0;
      if (type !== Scalar.PLAIN || typeof value !== 'string' || role !== 'key') return;
      if (value.includes('\u00a0')) traps.push({ offset, message: NO_BREAK_SPACE });
      if (!KUBECTL_TRUE.test(value) && !KUBECTL_FALSE.test(value)) return;
      const message = `kubectl reads the name ${value} as ${KUBECTL_TRUE.test(value)}. Write "${value}", in quotes.`;
      traps.push({ offset, message, warning: true });
    },
  });
  return traps;
}

/** kubectl reads YAML 1.1, where `yes` and `off` are booleans, and a file must mean the same here as there. */
export function readBooleansAsKubectl(root: Node): void {
  visit(root, {
    Scalar(role, scalar) {
      if (role === 'key' || scalar.type !== Scalar.PLAIN || scalar.tag || typeof scalar.value !== 'string') return;
      if (KUBECTL_TRUE.test(scalar.value)) scalar.value = true;
      else if (KUBECTL_FALSE.test(scalar.value)) scalar.value = false;
    },
  });
}

function splitAtComma({ items }: YAMLMap): Trap[] {
  return items.flatMap(({ value }, index) => {
    const nextHasNoValue = items[index + 1]?.value === null;
    if (!nextHasNoValue || !isScalar(value) || value.type !== Scalar.PLAIN || !isUnclosed(String(value.value)))
      return [];
    const message =
      'Inside { }, YAML ends a value at a comma, which cuts this expression in two. Put it in single quotes, or give each field its own line without the braces.';
    return [{ offset: value.range?.[0] ?? 0, message }];
  });
}

function isUnclosed(expression: string): boolean {
  const code = withoutStrings(expression);
  return /["']/.test(code) || code.split('(').length > code.split(')').length;
}

function withoutStrings(expression: string): string {
  return expression.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '');
}
