import { codec, Type, topology } from 'stillwell';

// An Integer is never rounded: a fraction, or a number beyond 2^53, makes its record a dead letter.
const Cents = Type.Integer({ minimum: 0 });
const Payment = Type.Object({ customer: Type.String(), cents: Cents });
const Decision = Type.Object({ cents: Cents, approved: Type.Boolean(), centsLeft: Cents });

const app = topology('spending-limit', { key: codec.string() });

const payments = app.stream('payments', { value: codec.json(Payment) });
const limits = app.table('limits', { value: codec.json(Cents), store: 'limits' });
const spent = app.keyValueStore('spent', { value: codec.json(Cents) });

payments
  .selectKey((payment) => payment.customer)
  .leftJoin(limits, (payment, limit) => ({ cents: payment.cents, limit: limit ?? 0 }))
  .processValues({
    stores: { spent },
    value: codec.json(Decision),
    process({ cents, limit }, customer, { stores, forward }) {
      const before = stores.spent.get(customer) ?? 0;
      const approved = cents <= limit - before;
      const after = approved ? before + cents : before;
      stores.spent.put(customer, after);
      forward({ value: { cents, approved, centsLeft: Math.max(limit - after, 0) } });
    },
  })
  .to('decisions');

export default app.typed(payments, limits, spent);
