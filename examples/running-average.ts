import { codec, Type, topology } from 'stillwell';

const Rating = Type.Object({ film: Type.String(), stars: Type.Integer({ minimum: 1, maximum: 5 }) });
const Sum = Type.Object({ count: Type.Integer(), stars: Type.Integer() });

const app = topology('running-average', { key: codec.string() });

const ratings = app.stream('ratings', { value: codec.json(Rating) });

// The state is a count and a sum, which are exact, so rounding never builds up.
const averages = ratings
  .groupBy((rating) => rating.film)
  .aggregate({
    name: 'sums',
    value: codec.json(Sum),
    initial: () => ({ count: 0, stars: 0 }),
    add: (sum, rating) => ({ count: sum.count + 1, stars: sum.stars + rating.stars }),
  })
  .mapValues((sum) => sum.stars / sum.count, { store: 'averages', value: codec.float64() });

averages.toStream().to('average-ratings');

export default app.typed(ratings, averages);
