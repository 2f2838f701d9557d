/** What a language model writes above the script that it was asked for. Any other words there may be a forgotten turn. */
import type { Line } from "./lines.ts";

const OPENING =
  /^(?:(?:sure|certainly|of course|okay|absolutely)[,!.].*\b(?:script|dialogue|conversation|transcript|episode|podcast)\b|(?:here(?:['’]s| is| are)|below is) .*\b(?:script|dialogue|conversation|transcript|episode|podcast)\b|(?:好的|当然|没问题)?.{0,12}(?:以下|下面|这)是.*(?:[:：]$|脚本|剧本|对话|文稿|播客|台词))/i;

const FACT =
  /^(?:(?:estimated |target |episode |podcast |total )?(?:duration|length|title|topic|run ?time)|date|format|episode|genre|tone|style|audience|setting|summary|hosts|speakers|characters|cast|participants|word count|(?:预计|节目)?(?:时长|标题|主题|名称)|日期|形式|风格|场景|背景|简介|角色|人物|受众)$/i;

export const isPreamble = ({ label, text, shape }: Line): boolean =>
  shape === "text" && !label?.role && ((label?.hasColon === true && FACT.test(label.name)) || OPENING.test(text));

const SIGN_OFF =
  /^(?:(?:let me know|feel free|would you like|i hope this)\b.*\b(?:chang|adjust|revis|tweak|modif|script)|希望这[个份段].{0,8}(?:脚本|剧本|文稿)|如(?:果|有)?.{0,6}需要?.{0,12}(?:修改|调整))/i;

/** What it writes below the script, to whoever asked. */
export const isSignOff = ({ label, text, shape }: Line): boolean =>
  shape === "text" && !label?.role && SIGN_OFF.test(text);
