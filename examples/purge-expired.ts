import { codec, Type, topology } from 'stillwell';

const Offer = Type.Object({ cents: Type.Integer(), expiresAt: Type.Integer() });

const app = topology('purge-expired', { key: codec.string(), value: codec.json(Offer) });

const updates = app.stream('offer-updates');
const offers = app.keyValueStore('offers');
// An index. JSON keys sort field by field and numbers by value, so the offers that are due come first.
const deadlines = app.keyValueStore('deadlines', {
  key: codec.json<[expiresAt: number, id: string]>(),
  value: codec.json<true>(),
  expose: false,
});

updates
  .process({
    stores: { offers, deadlines },
    process(offer, id, { stores }) {
      if (id === null) return;
      const old = stores.offers.get(id);
      if (old) stores.deadlines.delete([old.expiresAt, id]);
      stores.deadlines.put([offer.expiresAt, id], true);
      stores.offers.put(id, offer);
    },
    schedules: [
      {
        every: '1s',
        by: 'wall-clock',
        run(now, { stores, forward }) {
          for (const { key } of stores.deadlines.scan()) {
            const [expiresAt, id] = key;
            if (expiresAt > now) break;
            const offer = stores.offers.get(id);
            if (offer) forward({ key: id, value: offer });
            stores.offers.delete(id);
            stores.deadlines.delete(key);
          }
        },
      },
    ],
  })
  .to('expired-offers');

export default app.typed(updates, offers, deadlines);
