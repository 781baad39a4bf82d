/** What the manifest knows of a topic that the app reads. */
export interface TopicHistory {
  /** Each id that it has had, the present one last. */
  readonly ids: readonly string[];
  readonly partitions: number;
  /** The count that the app asked for. */
  readonly declared?: number;
  /** For each partition, the offset below which the loss of its records was accepted. */
  readonly floors?: readonly number[];
}

/** Names what a topic holds. A store that was built under another name has rows that the topic lacks. */
export function contentId(topicId: string, history: TopicHistory | undefined): string {
  const lost = history?.floors?.reduce((sum, floor) => sum + floor, 0) ?? 0;
  return lost === 0 ? topicId : `${topicId} less ${lost}`;
}

/** Whether a store was built from this topic, now or before a loss that was accepted. */
export function isOfHistory(content: string, history: TopicHistory | undefined): boolean {
  return history?.ids.some((id) => content === id || content.startsWith(`${id} less `)) ?? false;
}
