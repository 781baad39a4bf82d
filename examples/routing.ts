import { codec, Type, topology } from 'stillwell';

const Ticket = Type.Object({
  team: Type.Enum(['billing', 'shipping']),
  priority: Type.Enum(['urgent', 'normal', 'low']),
  subject: Type.String(),
});
const Digest = Type.Object({ tickets: Type.Integer(), latest: Type.String() });

const app = topology('routing', { key: codec.string(), value: codec.json(Ticket) });

const tickets = app.stream('tickets');
const digests = app.keyValueStore('digests', { value: codec.json(Digest) });

const { urgent, low, rest } = tickets.split({
  urgent: (ticket) => ticket.priority === 'urgent',
  low: (ticket) => ticket.priority === 'low',
});

urgent.to('on-call');

// The schema limits the teams, and so the topics that a record can create.
rest.to((ticket) => `tickets-${ticket.team}`);

low
  .selectKey((ticket) => ticket.team)
  .process({
    stores: { digests },
    key: codec.string(),
    value: codec.json(Digest),
    process(ticket, team, { stores }) {
      const tickets = (stores.digests.get(team)?.tickets ?? 0) + 1;
      stores.digests.put(team, { tickets, latest: ticket.subject });
    },
    schedules: [
      {
        every: '1h',
        by: 'wall-clock',
        run(_now, { stores, forward }) {
          for (const { key, value } of stores.digests.scan()) {
            forward({ key, value });
            stores.digests.delete(key);
          }
        },
      },
    ],
  })
  .to('hourly-digests');

export default app.typed(tickets, digests);
