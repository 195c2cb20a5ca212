// Why the service cannot be used: the only things that the plugin must word by itself.
// These sentences reach the browser and the host's log, so they hold no path, URL or token.

const WORDING = {
  wrong_setting: {
    en: "Ecolink's setting “{setting}” is wrong: {expected}. Correct it in DSH's cordis.patch.yml.",
    zh: "Ecolink 的设置“{setting}”有误：{expected}。请在 DSH 的 cordis.patch.yml 中修改。",
  },
  old_pool: {
    en: "“adapter.poolPath” names a dsh-ecolink memory.json. Run “{program} import” on that file, then remove the setting.",
    zh: "“adapter.poolPath”指向 dsh-ecolink 的 memory.json。请对该文件运行“{program} import”，然后删除这项设置。",
  },
  no_pool: {
    en: "Ecolink is not running, and there is no pool to read. Check “adapter.poolPath”, or run “{program} serve”.",
    zh: "Ecolink 未运行，也找不到可读取的记忆池。请检查“adapter.poolPath”，或运行“{program} serve”。",
  },
  not_installed: {
    en: "The plugin cannot find Ecolink. Run “{program} dsh install”, then restart DSH.",
    zh: "插件找不到 Ecolink。请运行“{program} dsh install”，然后重启 DSH。",
  },
  cannot_start: {
    en: "Ecolink is not running, and its pool could not be opened. Check “adapter.poolPath”, or run “{program} serve” to see why.",
    zh: "Ecolink 未运行，记忆池也无法打开。请检查“adapter.poolPath”，或运行“{program} serve”查看原因。",
  },
  unreachable: {
    en: "Ecolink cannot be reached. Check that it is running, and “adapter.serviceUrl”.",
    zh: "无法连接 Ecolink。请确认它正在运行，并检查“adapter.serviceUrl”。",
  },
  no_answer: {
    en: "Ecolink did not answer in time. Try again.",
    zh: "Ecolink 未能及时响应，请重试。",
  },
  no_answer_yet: {
    en: "Ecolink has not answered yet, so the outcome is unknown. It will be shown here when it does.",
    zh: "Ecolink 尚未响应，结果还不确定。收到响应后会显示在这里。",
  },
  unknown_outcome: {
    en: "The connection to Ecolink broke, so it is unknown whether this took effect. Look before you try again.",
    zh: "与 Ecolink 的连接中断，无法确定操作是否已生效。请先查看，再决定是否重试。",
  },
  unexpected: {
    en: "Ecolink gave an unexpected answer. Run “{program} doctor” to find the cause.",
    zh: "Ecolink 返回了意外的结果。可运行“{program} doctor”查找原因。",
  },
  no_token: {
    en: "Ecolink refused the token. Check “adapter.serviceToken”; “{program} token add NAME” makes one for another machine.",
    zh: "Ecolink 拒绝了令牌。请检查“adapter.serviceToken”；其他机器的令牌可用“{program} token add 名称”创建。",
  },
};

/** @param {string} locale @returns {import("./types.js").Language} */
export const languageOf = (locale) => (locale.toLowerCase().startsWith("zh") ? "zh" : "en");

export class Unavailable extends Error {
  /**
   * @param {keyof typeof WORDING} code
   * @param {{setting?: string, expected?: {en: string, zh: string}}} [details]
   */
  constructor(code, { setting, expected } = {}) {
    super(code);
    this.code = code;
    this.setting = setting;
    this.expected = expected;
  }

  /** @param {string} locale @param {string} program how the user runs Ecolink's commands */
  text(locale, program) {
    const language = languageOf(locale);
    return WORDING[this.code][language]
      .replaceAll("{program}", () => program)
      .replace("{expected}", () => this.expected?.[language] ?? "")
      .replace("{setting}", () => this.setting ?? "");
  }
}
