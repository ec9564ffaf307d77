import net from 'node:net';

export interface Target {
  host: string;
  port: number;
}

const RULE = /^(\*\.(?=[^.]+\.))?([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?$/i;

/** `host`, `host:port` or `*.domain.tld`. Without a port it means the web's two. */
export function isHostRule(text: string): boolean {
  return RULE.test(text);
}

/** The first rule that names a target, if any. Exact rules win over wildcards. */
export function matchRule(rules: readonly string[], { host, port }: Target): 'exact' | 'wildcard' | null {
  let match: 'wildcard' | null = null;
  for (const rule of rules) {
    const [, wildcard, name, rulePort] = RULE.exec(rule.toLowerCase()) ?? [];
    if (!name || !(rulePort ? [Number(rulePort)] : [80, 443]).includes(port)) continue;
    if (!wildcard && host === name) return 'exact';
    if (wildcard && host.endsWith(`.${name}`)) match = 'wildcard';
  }
  return match;
}

function inRanges(address: string, ranges: string): boolean {
  const family = (ip: string): net.IPVersion => (net.isIPv6(ip) ? 'ipv6' : 'ipv4');
  const list = new net.BlockList();
  for (const [base = '', bits] of ranges.split(' ').map((range) => range.split('/'))) {
    list.addSubnet(base, Number(bits), family(base));
  }
  return list.check(address, family(address));
}

/** A mirror that is named exactly may be on a private network. No name may lead to cloud metadata or this machine. */
export function mayConnect(host: string, address: string, match: 'exact' | 'wildcard'): boolean {
  if (inRanges(address, '0.0.0.0/8 169.254.0.0/16 224.0.0.0/3 ::/128 fe80::/10 ff00::/8 fd00:ec2::/32')) return false;
  if (inRanges(address, '127.0.0.0/8 ::1/128')) return ['localhost', address, `[${address}]`].includes(host);
  return match === 'exact' || !inRanges(address, '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7');
}
