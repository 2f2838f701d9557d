/** The `reason` of a mistake in a script. Callers act on these, so none is ever renamed. */
export type ScriptReason =
  | "unmapped_role"
  | "skipped_role_alone"
  | "no_speaker"
  | "table_row"
  | "unclear_brackets"
  | "bad_pause"
  | "bad_speed"
  | "voice_cannot_read"
  | "nothing_to_say"
  | "bad_front_matter"
  | "too_long"
  | "more_mistakes";
