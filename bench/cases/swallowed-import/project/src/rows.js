export function* rowsOf(text) {
  const [heading, ...lines] = text.trim().split('\n');
  const names = heading.split(';').map((name) => name.trim());
  for (const line of lines) {
    yield Object.fromEntries(line.split(';').map((cell, index) => [names[index], cell]));
  }
}
