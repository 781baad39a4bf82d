import { StillwellError } from '../../model/errors.ts';
import { errorCodes, isKafkaError, KafkaError } from './kafka-error.ts';

/** Words a broker's last answer for the user. `action` completes "Kafka refuses to". Other errors pass through. */
export function refusal(error: unknown, action: string): unknown {
  if (!(error instanceof KafkaError)) return error;
  const denied = isKafkaError(
    error,
    errorCodes.TOPIC_AUTHORIZATION_FAILED,
    errorCodes.GROUP_AUTHORIZATION_FAILED,
    errorCodes.CLUSTER_AUTHORIZATION_FAILED,
    errorCodes.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
  );
  const remedy = denied ? "; grant that right in the cluster's ACLs" : '';
  return new StillwellError('BROKER_REFUSED', `Kafka refuses to ${action}: ${error.message}${remedy}`, {
    cause: error,
  });
}
