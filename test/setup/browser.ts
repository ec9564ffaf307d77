/** Does what a browser does with the form, up to GitHub's redirect back. */
export async function register(link, choices, headers) {
  const page = await (await fetch(`${link}?${new URLSearchParams(choices)}`, { headers })).text();
  const manifest = /name="manifest" value="(.*?)"/.exec(page)[1].replaceAll('&quot;', '"');
  const reply = await fetch(/action="(.*?)"/.exec(page)[1], {
    method: 'POST',
    body: new URLSearchParams({ manifest }),
    redirect: 'manual',
  });
  return { manifest: JSON.parse(manifest), callback: reply.headers.get('location') };
}
