import { codec, Type, topology } from 'stillwell';

const Flight = Type.Object({
  date: Type.String(),
  origin: Type.String(),
  destination: Type.String(),
  delay: Type.Integer({ description: 'Minutes; negative when early' }),
  distance: Type.Integer(),
});

const Airport = Type.Object({
  iata: Type.String(),
  name: Type.String(),
  city: Type.String(),
  state: Type.String(),
  country: Type.String(),
  latitude: Type.Number(),
  longitude: Type.Number(),
});

const Delays = Type.Object({ flights: Type.Integer(), totalDelay: Type.Integer(), worstDelay: Type.Integer() });

const app = topology('flights');

// The example owns its topics: on Kafka too, it creates them and takes writes over HTTP.
const owned = { partitions: 6, writable: true };

// Flights arrive without a key, so grouping sends each one to the partition of its origin.
app
  .stream('flights', { key: codec.string(), value: codec.json(Flight), ...owned })
  .groupBy((flight) => flight.origin, { key: codec.string(), name: 'by-origin' })
  .aggregate({
    store: 'delays-by-origin',
    value: codec.json(Delays),
    initial: () => ({ flights: 0, totalDelay: 0, worstDelay: -Infinity }),
    add: (delays, flight) => ({
      flights: delays.flights + 1,
      totalDelay: delays.totalDelay + flight.delay,
      worstDelay: Math.max(delays.worstDelay, flight.delay),
    }),
  });

app.table('airports', { key: codec.string(), value: codec.json(Airport), store: 'airports', ...owned });

export default app;
