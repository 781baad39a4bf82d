import { codec, Type, topology, windows } from 'stillwell';

const Flight = Type.Object({
  date: Type.String({ pattern: '^\\d{4}/\\d\\d/\\d\\d \\d\\d:\\d\\d$', examples: ['2001/04/01 09:00'] }),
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

const Punctuality = Type.Object({
  name: Type.String(),
  state: Type.String(),
  flights: Type.Integer(),
  averageDelay: Type.Number(),
});

const app = topology('flights', { key: codec.string() });

// The example owns its topics: on Kafka too, it creates them and takes writes over HTTP.
const owned = { partitions: 6, writable: true };

const flights = app.stream('flights', {
  value: codec.json(Flight),
  // The dates name no zone. Read as UTC, a day's window holds the flights that bear its date.
  timestamp: (flight) => Date.parse(`${flight.date.replaceAll('/', '-').replace(' ', 'T')}Z`),
  ...owned,
});

// Flights arrive without a key, so grouping sends each one to the partition of its origin.
const byOrigin = flights.groupBy((flight) => flight.origin, { name: 'by-origin' });

const delays = byOrigin.aggregate({
  store: 'delays-by-origin',
  value: codec.json(Delays),
  initial: () => ({ flights: 0, totalDelay: 0, worstDelay: -Infinity }),
  add: (delays, flight) => ({
    flights: delays.flights + 1,
    totalDelay: delays.totalDelay + flight.delay,
    worstDelay: Math.max(delays.worstDelay, flight.delay),
  }),
});

byOrigin.windowedBy(windows.tumbling({ size: '1d', grace: '1h' })).count({ store: 'daily-flights', retention: '365d' });

const airports = app.table('airports', { value: codec.json(Airport), store: 'airports', ...owned });

// A join of two tables follows both, so it does not matter which file is loaded first.
delays.join(
  airports,
  ({ flights, totalDelay }, { name, state }) => ({ name, state, flights, averageDelay: totalDelay / flights }),
  { store: 'punctuality', value: codec.json(Punctuality) },
);

export default app;
