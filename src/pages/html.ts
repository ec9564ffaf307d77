const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };
/** These would make code read differently from how it runs. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** Markup. Only `html` makes it, so any other string that reaches a page is escaped. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Html = Markup;
export type Content = Html | string | number | false | null | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content)
    .replace(/[&<>"']/g, (character) => ESCAPES[character] ?? '')
    .replace(DIRECTION_CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16)}`);
}

export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Markup(strings.map((literal, index) => literal + render(values[index])).join(''));
}

/** A link if `url` is a web address, and otherwise just its text. */
export function externalLink(url: string | undefined, content: Content): Content {
  return url && /^https?:\/\//.test(url) ? html`<a href="${url}" rel="noreferrer">${content}</a>` : content;
}
