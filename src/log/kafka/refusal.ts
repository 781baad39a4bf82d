import { StillwellError } from '../../model/errors.ts';
import { KafkaError } from './kafka-error.ts';

/** Words a broker's last answer for the user. `action` completes "Kafka refuses to". Other errors pass through. */
export function refusal(error: unknown, action: string): unknown {
  if (!(error instanceof KafkaError)) return error;
  return new StillwellError('BROKER_REFUSED', `Kafka refuses to ${action}: ${error.message}`, { cause: error });
}
