import type { KafkaOptions } from '../app/kafka/options.ts';
import { type Flag, last, text, yesOrNo } from './flag-values.ts';

type Name = Exclude<keyof KafkaOptions, 'kafkaToken'>;

const textFlag = (value: string, help: string): Flag<string> => ({ value, help, parse: last(text) });

export const kafkaFlags: { readonly [It in Name]: Flag<KafkaOptions[It]> } = {
  kafkaTls: { help: 'use TLS; --kafka-ca and --kafka-cert imply it', parse: last(yesOrNo) },
  kafkaCa: textFlag('pem', 'trust these authorities instead of the public ones'),
  kafkaCert: textFlag('pem', "this client's certificate, for mutual TLS"),
  kafkaKey: textFlag('pem', 'its private key'),
  kafkaKeyPassword: textFlag('text', 'of an encrypted key; prefer the variable'),
  // The library checks the name.
  kafkaSasl: textFlag('mechanism', 'PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER') as Flag<
    KafkaOptions['kafkaSasl']
  >,
  kafkaUsername: textFlag('name', "the user, or the OAuth client's id"),
  kafkaPassword: textFlag('text', "the password, or the OAuth client's secret; prefer the variable or the file"),
  kafkaPasswordFile: textFlag('file', 'holds the password; read at each login'),
  kafkaTokenFile: textFlag('file', 'holds an OAuth token; read at each login'),
  kafkaOauthUrl: textFlag('url', 'get tokens from this endpoint, by client credentials'),
  kafkaOauthScope: textFlag('scope', 'the scope to ask it for'),
  kafkaOauthExtensions: textFlag('name=value,...', 'SASL extensions to send with a token'),
};

export const kafkaFlagNames = Object.keys(kafkaFlags) as Name[];
