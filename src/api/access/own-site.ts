import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { Access } from '../../app/access.ts';
import { quoted } from '../../ingest/refusal.ts';
import { Problem } from '../problem.ts';

/**
 * Without a token, any web page could reach a local instance through its visitor's browser: by pointing its own name
 * at this address, which shows in Host, or by posting across sites, which shows in Origin.
 */
export function siteCheck({ hosts, origins }: Access) {
  const isOwn = (name: string): boolean =>
    // Nobody can point these elsewhere.
    isIP(name) !== 0 || name === 'localhost' || name.endsWith('.localhost') || hosts.includes(name);
  const takesAnyHost = hosts.includes('*');
  let lastGoodHost: string | undefined;

  return (headers: IncomingHttpHeaders): Problem | undefined => {
    const { host = String(headers[':authority'] ?? 'localhost'), origin } = headers;
    if (host !== lastGoodHost) {
      if (!takesAnyHost && !isOwn(nameOf(host))) {
        const remedy = 'if that name is yours, add it with --allow-host, or set a --token';
        return new Problem('HOST_NOT_ALLOWED', `the request is addressed to ${quoted(host)}; ${remedy}`);
      }
      lastGoodHost = host;
    }
    if (origin === undefined ? !isEmbedded(headers) : origins.includes(origin) || isSameOrigin(origin, host, headers))
      return undefined;
    const page = origin === undefined ? 'another site' : quoted(origin);
    return new Problem('ORIGIN_NOT_ALLOWED', `a page of ${page} sent the request; if it is yours, add it with --cors`);
  };
}

function nameOf(host: string): string {
  return host.toLowerCase().replace(/^\[(.*)\](?::\d*)?$|\.?(?::\d*)?$/, '$1');
}

/** A proxy may have rewritten Host, but not what the browser itself says of the two. */
function isSameOrigin(origin: string, host: string, headers: IncomingHttpHeaders): boolean {
  return headers['sec-fetch-site'] === 'same-origin' || URL.parse(origin)?.host === host.toLowerCase();
}

/** A script or image tag sends no Origin, and its page can tell a 404 from a 200. A link is harmless. */
function isEmbedded(headers: IncomingHttpHeaders): boolean {
  const site = headers['sec-fetch-site'];
  return (site === 'cross-site' || site === 'same-site') && headers['sec-fetch-dest'] !== 'document';
}
