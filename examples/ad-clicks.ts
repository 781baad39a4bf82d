import { codec, Type, topology } from 'stillwell';

const Impression = Type.Object({ campaign: Type.String(), at: Type.Integer() });
const Click = Type.Object({ at: Type.Integer() });
const Clicked = Type.Object({ campaign: Type.String(), afterMs: Type.Integer() });

const app = topology('ad-clicks', { key: codec.string() });

// Both topics are keyed by the impression's id.
const impressions = app.stream('impressions', { value: codec.json(Impression), timestamp: ({ at }) => at });
const clicks = app.stream('clicks', { value: codec.json(Click), timestamp: ({ at }) => at });

clicks
  .join(impressions, (click, { campaign, at }) => ({ campaign, afterMs: click.at - at }), {
    name: 'clicked',
    within: '5m',
    grace: '1m',
  })
  .to('clicked-impressions', { value: codec.json(Clicked) });

export default app.typed(impressions, clicks);
