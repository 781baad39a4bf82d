/** Why a store's partitions, as `/cluster/stores` gives them, are not yet as they should be in a calm cluster. */
export function whyUnbalanced(partitions, sites, standbys) {
  const zones = new Map(sites.map(({ url, zone }) => [url, zone]));
  for (const { partition, state, active, standbys: copies } of partitions) {
    const hosts = [active, ...copies];
    const fault =
      (state !== 'running' && `is ${state}`) ||
      (!hosts.every((url) => zones.has(url)) && 'is on an instance that has gone') ||
      (new Set(hosts).size < hosts.length && 'is twice on one instance') ||
      (copies.length !== Math.min(standbys, sites.length - 1) && `has ${copies.length} standbys`) ||
      (copies.length > 0 && isOneZone(hosts, zones) && !isOneZone([...zones.keys()], zones) && 'is in one zone only');
    if (fault) return `partition ${partition} ${fault} (${hosts.join(' ')})`;
  }
  const loads = sites.map(({ url }) => partitions.filter(({ active }) => active === url).length);
  return Math.max(...loads) - Math.min(...loads) > 1 ? `the instances run ${loads.join(', ')} partitions` : undefined;
}

function isOneZone(urls, zones) {
  return new Set(urls.map((url) => zones.get(url))).size === 1;
}
