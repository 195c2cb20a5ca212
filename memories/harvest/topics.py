"""Words, in Chinese and English, for matters that people keep to themselves.

Each list is patterns apart by white space. In English ones `_` is a space or a hyphen, and a
plural matches too. A word with a common harmless sense, such as "pain", is listed in phrases.
Allergies are left out: a model that suggests a meal or a medicine must know them.
"""

import re

_HEALTH_ZH = """
    病 症 癌 瘤 炎(?![热黄]) 疼 痛(?![点快恨]) 疹 癣 疮 溃疡 结石 结节 息肉 囊肿 增生 综合征 健康
    哮喘 气喘 血压 血壓 血糖 血脂 尿酸 胆固醇 贫血 三高 甲亢 甲减 甲状腺 乙肝 丙肝 脂肪肝
    [肝肾肺心]功能 肾虚 转氨酶 肌酐 糖化 幽门 反流 胃酸 便秘 腹泻 痔 中风 卒中 [心脑]梗 心律 心悸
    早搏 房颤 癫痫 帕金森 阿尔[茨兹]海默 痴呆 艾滋 梅毒 结核 新冠 狼疮 风湿 骨折 骨质 椎间盘
    [腰颈]椎 腰突 半月板 韧带 [扭拉损受旧工摔烧]伤 劳损 残疾 残障 瘫痪 色[盲弱] 弱视 青光眼 白内障
    耳鸣 听[障损] 助听器 失[明聪眠禁] 眩晕 头晕 发烧 脱发 肥胖 减肥 体重 呼吸暂停 打鼾 抑郁 憂鬱
    焦虑 焦慮 躁郁 双相 惊恐 强迫 自闭 多动 精神[科分状] 心理[咨治医问辅疾] 咨询师 创伤 自[杀残伤]
    轻生 厌食 暴食 酗酒 戒[酒烟毒赌] [成上酒毒赌]瘾 吸毒 情绪[低崩失] 倦怠 [确复就门急问会误初]诊
    確診 诊[断所] 就医 看医生 医生[说建让开要诊] 医嘱 医院 醫院 [住出]院 挂号 复查 体检 化验 活检
    [胃肠]镜 [彩b]超 核磁 手术 手術 [化放治理]疗 治療 疗[程养] 透析 康复 靶向 药 藥 处方 剂量 毫克
    胰岛素 二甲双胍 他汀 [沙地]坦 地平片 [普西]利片 洛尔 [西罗]汀 舍曲林 普兰片 唑仑 布洛芬 阿司匹林
    优甲乐 霉素 头孢 褪黑素 激素 抗生素 [妇男肿皮]科 孕 流产 流產 小产 堕胎 人流(?![量密]) 胎[停儿]
    产[检后假] 试管(?:婴儿|移植|周期) [冻取]卵 月经 经期 例假 多囊 卵巢 子宫 乳腺 前列腺 更年期 阳痿
    精子 去世 过世 病逝 丧[偶父母] 临终
"""
_HEALTH_EN = r"""
    health medical(?:ly)? medication medicine meds medicated prescri(?:ption|bed) dosage dose
    \d+_?(?:mg|mcg) pill inhaler epipen diagnos(?:is|es|ed) symptom disease disorder syndrome
    illness ill sick(?:ness)? chronic infection injur(?:y|ies|ed) disab(?:ility|ilities) wheelchair
    surger(?:y|ies) hospital(?:i[sz]ed)? clinic doctor dentist physio\w* rehab\w* therap(?:y|ist)
    chemo\w* dialysis biopsy mri ct_scan ultrasound blood_(?:pressure|sugar|test|work|thinner)
    cholesterol hba1c a1c bmi c[o]?eliac asthma\w* (?:pre)?diabet\w+ insulin hypertensi\w+ cancer
    tumou?r \w+(?:itis|ectomy|oscopy|algia|opathy|a?emia) (?:carcin|melan|lymph|glauc|sarc)oma
    (?:scler|fibr|cirrh|thromb|scoli|osteopor|endometri|psych)osis \w*thyroid\w* hashimoto's crohn's
    (?:cardi|onc|neur|dermat|gyna?ec|endocrin|ur|rheumat|gastroenter)olog\w+ psychiatr\w+
    psychologist heart_(?:attack|condition|failure|problem) arrhythmia had_a_stroke epilep\w+
    seizure migraine headache
    (?:back|knee|neck|chest|joint|shoulder|wrist|hip|stomach)_(?:pain|ache|problem|issue) painkiller
    herniat\w+ hernia sciatica fractured? sprain\w* concussion meniscus ulcer reflux gout eczema
    psoriasis lupus ibs gerd copd pcos hiv herpes covid dementia alzheimer's parkinson's apno?ea
    insomnia tinnitus deaf hearing_(?:aid|loss) colou?r_?blind\w* dyslexi\w+ obes\w+ overweight
    weight_loss los(?:e|ing)_weight kidney liver depress(?:ion|ed) anxiety panic_attack bipolar
    schizo\w+ adhd autis\w+ ocd ptsd trauma\w* burn(?:ed|t)?_?out counsell?(?:ing|or) suicid\w+
    self_harm anorexi\w+ bulimi\w+ addict(?:ion)? alcoholi(?:c|sm) sober sobriety relapsed?
    quit(?:ting)?_(?:smoking|drinking) antidepressant antibiotic ssri
    \w+(?:cillin|statin|oxetine|azepam|zolam|prazole|sartan|olol|pril|opram) sertraline metformin
    warfarin ibuprofen aspirin prozac zoloft lexapro xanax adderall ritalin ozempic pregnan\w+
    miscarr\w+ abortion ivf (?:in)?fertility postpartum trimester menopaus\w+ menstrua\w+
    contracepti\w+ birth_control trying_(?:to_conceive|for_a_baby) hospice passed_away funeral
    griev(?:es|ing)
"""
_MONEY_ZH = r"""
    工资 工資 薪 收入 年终奖 奖金 年包 总包 税[前后] 个税 [报退补欠逃]税 存款 积蓄 储蓄 存了
    攒[了钱] 余额 净资产 身家 财务[状自困压] 经济[状困压] 手头紧 缺钱 生活费 贷 貸 按揭 月供 首付
    房租 租金 债 債 欠[了款钱薪着下条] 借[了给款钱条] 还[款钱] 逾期[未记了] 征信 失信 花呗 借呗
    信用卡 破产 公积金 养老金 退休金 低保 失业金 遗产 继承了 理财 炒[股币] 股票 [a港美]股
    持[仓股有]\d 仓位 基金(?!会) 定投 期权 期货 比特币 加密货币 亏[了损] 被套 爆仓 被骗 赌[博球债]
    彩礼 保[单费额] 理赔 [寿疾]险
"""
_MONEY_EN = r"""
    salar(?:y|ies) wage income paycheck payslip pay_(?:cut|rise|raise) (?:a|for)_raise stipend
    (?:annual|signing|year_end)_bonus total_comp\w* take_home_pay
    (?:earn|make)(?:s|ing)?_(?:about_)?[$€£¥]\d+\w* earn(?:s|ing)?_(?:about_)?\d+\w* savings
    net_worth bank_(?:balance|account) finances financial(?:ly)? debt owe[ds]? owing loan mortgage
    borrowed lent overdra\w+ arrears credit_(?:card|score) bankrupt\w* foreclos\w+ down_payment
    rent_(?:is|of) (?:pays?|on|monthly)_rent (?:can't|cannot)_afford pension 401\(?k roth
    retirement_(?:fund|account|plan) inheritance_(?:of|from_(?:his|her|their|my))
    invest(?:ed|ing|ment|s) stock_option rsu index_fund etf brokerage bitcoin cryptocurrenc(?:y|ies)
    tax_(?:return|bill|audit|refund) back_taxes irs hmrc gambl\w+ scammed food_stamp unemployment
"""
_LAW_ZH = """
    律师 律師 官司 诉讼 訴訟 [起上胜败撤应]诉 被告 原告 法院 开庭 庭审 传票 判[决刑了] 仲裁 纠纷
    维权 索赔 赔偿 违约 立案 报[警案] 派出所 拘留 逮捕 被捕 取保 缓刑 坐牢 服刑 入狱 监狱 案底 前科
    犯罪 [酒醉]驾 肇事 吊销 违法 处分 举报 竞业 遗嘱 强制执行 拒签 签证(?:到期|过期|被拒|续签)
    [工学]签 绿卡 移民 居留 遣返 庇护 学术不端
"""
_LAW_EN = r"""
    lawyer attorney solicitor lawsuit sue[ds] suing litigation (?:in|to|family|claims)_court
    tribunal court_(?:case|date|order|hearing)
    legal_(?:action|dispute|trouble|case|advice|battle|issue|matter) arbitration subpoena\w*
    arrest(?:ed)? convict\w+ criminal felony misdemeanou?r dui parole prison jail on_probation
    police restraining_order evict(?:ed|ion)_(?:notice|by_(?:his|her|their|the)_landlord)
    dispute_with non_?compete whistleblow\w+ harass\w+ misconduct disciplinary
    visa_(?:expir\w+|renewal|denied|refus\w+|rejected|sponsor\w*|problem|issue)
    (?:work|student|spouse)_visa overstay\w* immigration green_card h_?1b asylum deport\w+
    undocumented_(?:immigrant|worker) last_will probate
"""
_RELATIONSHIPS_ZH = r"""
    离婚 離婚 离异 再婚 分居 分手 复合了 失恋 恋爱 暗恋 网恋 异地恋 暧昧 表白 相亲 约会 求婚
    [催逼退]婚 婚[姻外内] 感情 前[任妻夫] [男女]朋?友 情人 小三 出轨 外遇 劈腿 吵[架了] 争吵 冷战
    闹[翻掰僵矛] 不和(?![谐\w]) 有矛盾 婆媳 家暴 虐待 骚扰 性侵 霸凌 [抚赡]养[权费] 领养 私生 断绝
    绝交 关系(?:很|比较|一直)?(?:紧张|不好|差|僵|恶化|破裂) 夫妻[关生] 同性恋 双性恋 性取向 出柜
    跨性别 性生活 瞒着 隐瞒 (?:没|未|不想|不敢)(?:告诉|让.{1,5}知道)
"""
_RELATIONSHIPS_EN = r"""
    divorc\w+ (?:separated|separating|estranged)_from_(?:his|her|their|my) estrange\w+ break_?up
    (?:broke|broken|breaking|split)_up_with (?:boy|girl)friend fianc[eé]e?
    ex_(?:wife|husband|partner) (?:his|her|their|my)_ex dating tinder crush_on in_love affair
    cheat(?:ed|ing)_on infidelity marriage marital custody alimony child_support prenup
    (?:in_a|distance|their|his|her|open|romantic)_relationship
    relationship_(?:problem|trouble|issue|status|with_(?:his|her|their|my)) fell_out falling_out
    (?:argu(?:ed|es|ing|ment)|fight(?:s|ing)?|fought|conflict|tension)_with_(?:his|her|their|my)
    not_(?:speaking|on_speaking) abusive abused domestic_(?:violence|abuse) bull(?:ied|ying) gay
    lesbian bisexual queer transgender sexual\w* sex_life closeted
    (?:hasn't|haven't|has_not|not_yet)_told
"""
_JOB_SEARCH_ZH = """
    求职 求職 [找换]工作 跳槽 离职 離職 辞职 辭職 裸辞 被裁(?![剪切]) 裁员 辞退 开除 解雇 被优化
    失业 待业 面试 面試 [一二三终]面(?=[过挂了,。定在是]) 简历 履歷 猎头 内推 背调 [看找]新?机会
    下家 应聘 [秋春社]招 绩效 降职 劝退 退学 挂科 延毕
"""
_JOB_SEARCH_EN = r"""
    job_(?:search\w*|hunt\w*|offer|application|market|change|seek\w*)
    (?:new|another|other)_(?:job|employer)
    (?:looking|applying|applied|searching)_for_(?:\w+_){0,4}(?:job|work|position|role)
    (?:chang|switch)\w+_jobs interview(?:ing|ed)?_(?:at|for)
    (?:job|onsite|final|phone|technical|coding|design)_interview recruiter
    interview_(?:prep\w*|with|next|on) headhunter résumé (?:his|her|their|my)_(?:resume|cv)
    cover_letter offer_(?:from|letter) resign\w* quit(?:ting)?_(?:his|her|their|my|the)_(?:job|phd)
    plan\w*_to_quit leav(?:e|ing)_(?:\w+_){1,2}(?:job|company|employer) leav(?:e|ing)_academia
    notice_period laid_off layoff (?:got|been|being)_fired made_redundant severance unemployed
    performance_(?:improvement_plan|review)
"""
# "Offer" in Chinese prose is a job's.
_JOB_OFFER = re.compile(r"[\u4e00-\u9fff] ?offer")
_CLAUSE_END = re.compile("[,;。]")
# A key that starts with an animal, whose ailments embarrass nobody.
_PET = re.compile(r"(?:user )?(?:pet|cat|kitten|dog|puppy|vet)s?\b(?! bite)")

# The same words as programmers and sayings use them, or as they appear across two other words.
_HARMLESS_ZH = """
    健康(?:检查|检测|探[针测]|度|接口|端点) [务统群点]的?健康 技术债务? [毛通语诟弊]病 病毒 症结
    对症下药 头[疼痛]的 诊断(?:日志|信息|工具|命令|接口) [山火炸农弹芍]药 孕育 [统务络站]瘫痪
    [线锁]仲裁 仲裁[器节] 拖延症 (?:霉素|头孢|药物?|抗生素|阿司匹林|布洛芬)类?过敏 宠物医院 科学基金
    基金(?:申请|项目|本子) 感情色彩 (?:监控|告警|超时|阈值|短信|邮件)报警
    报警(?:规则|阈值|通知|系统) [接签验回吸]收入 [保缓内储暂寄转]存[了款] [契预节合]约会
    [部充十划区]分[手居] [集其目]中风 [这另]一面 支持有 [具整总字实媒]体[重检] [很许更太最]多动
    [每个]月经[常过] 已经期 [主物潮]流产 机器人流 [总小]结[核节] 新增生 [通不超]过世 [过出]去世
    [日定长短周]期[权货] [当目之提]前[任科妻] 页面试 界面试 内推[送理荐] 最小三 事情人 总包[含括]
    确保[单费额] [处管整]理财 [确决指]定投 [员职人]工资[料源] 一起诉 [成建独]立案 被告知 [到各]处分
    列举报 [答方]案底 [多高低]维权 [列图报]表白 [需要请]求[职婚] [隔分]离职 等待业 被套[用接] 各自闭
"""
_HARMLESS_EN = r"""
    health_?(?:check\w*|endpoint|probe|route|status|monitor\w*|bar|point) (?<=/)health
    (?:service|system|cluster|server|node|pod|disk|battery|app|code)_health tech(?:nical)?_debt
    (?:brew|flutter|ecolink|expo|npm)_doctor april academia nostalgia bohemia\w* daylight_savings
    (?:micro|spectro)scopy (?:cost|time|space|memory)_savings dating_(?:from|back) allergic_to_\w+
    (?:\w+cillin|aspirin|medication)_allerg\w+ ill_\w+ed
"""

# How a note tells of someone whom it does not name: "Takes insulin", "下周复查".
_BIOGRAPHY_ZH = r"""
    (?<![为除修加改写删])了 [做得住坐]过 正在 在[吃服做找打准接看备考办] 打算 准备 计划[要在去明下]
    服用 吃 患[有上] 有[^,。]{0,6}[病症炎癌](?![区房历例床人]) [去今明前]年 [上下这本]个?[周月]
    (?<!每)周[一二三四五六日] 最近(?![的\d一两三四五六七八九十]) [今明]天 还[没剩欠] 瞒着 欠
    请[了病]?假(?![单流申条审功需要时]) 用户(?![可能需必的端表在])
"""
_BIOGRAPHY_EN = r"""
    (?<=:_)(?:the_)?(?:user_)?(?:has|had|is|was|got|gets|takes|sees|suffers|owes|earns|makes|pays)
    (?<=:_)(?:plans|wants|lost|broke|quit|(?:go|gett|tak|see|look|plann|try|recover|interview)ing)
    he she (?:his|her)_[a-z]+ (?:next|last)_(?:week|month|year) (?:on|next)_[a-z]{3,6}day since_\d+
    (?:salary|income)_is_(?:about_)?[$€£¥]?\d+\w*
"""
# Software, research and fiction, and the people whom they are about.
_WORK_ZH = """
    字段 数据 接口 模块 模型 函数 脚本 代码 算法 逻辑 规则 流程 需求 配置 参数 默认 缓存 日志 权限
    校验 查询 导[入出] 迁移 重构 测试 前端 后[端台] 系统(?!性) 平台 组件 页面 按钮 表单 模板 报表
    提醒 通知 产品 订单 论文 实验 样本 主角 [男女]主 反派 患者 病人 客户 员工 会员 借款人 候选人
"""
_WORK_EN = """
    table column field schema database data(?:set)? query api endpoint module function script code
    pipeline algorithm logic workflow feature config(?:uration)? parameter default cache queue
    permission export upload migration server system app component page screen form template
    dashboard reminder product paper cohort participant protagonist patient customer employee
    borrower applicant candidate (?:each|every|per|all)_user users
"""

# The user or their family, rather than a product's users.
_PERSONAL_ZH = r"""
    我(?![们司]) 本人 老[婆公] 妻子 丈夫 [男女]朋友 [父母]亲 [爸妈] 儿子 女儿 [去要][^,。]{0,6}复诊
    用户[最近目前已经正在下上本周月去今明年天被]{0,4}(?:确诊|患|得了|在[吃服找]|打算|准备|欠|怀孕)
    用户有[^,。]{0,6}[病症癌] 确诊了 被诊断 在吃 做(?:化疗|放疗|透析) 欠了.{0,4}[贷钱万]
    (?:离婚|分手|怀孕|失业|被裁)了
    (?:正在|打算|准备|计划|考虑|想)(?:离婚|跳槽|辞职|离职|[找换]工作)
    (?:[月年]薪|工资|房贷)[是为约]?\s?[\d一两二三四五六七八九十]+\.?\d*[万千百kw\d]
"""
_PERSONAL_EN = r"""
    i(?![s/]) my(?!_sql) wife husband (?:boy|girl)friend mom mum dad diagnosed_with
    (?:his|her)_(?:son|daughter|mother|father|partner) user_(?:suffers|takes|owes|earns)
    (?<!each_)(?<!a_)user_has_(?!(?:an?|one|many|no|to|the)_)\w+ user_was_diagnosed
    user_is_(?:pregnant|interviewing|job|getting|going_through|looking_for|taking|seeing|in_debt)
    user's_(?:salary|income|mortgage|debt)_is_(?:about_)?[$€£¥]?\d+\w*
    ^user_(?:health|medication|debt|job_search)(?=:)
"""


def _any_of(chinese: str, english: str) -> re.Pattern[str]:
    words = "|".join(english.split()).replace("_", "[ -]").replace(r"\w", r"[a-z\d]")
    # The look-aheads spare each language the other's list.
    return re.compile(
        rf"(?=.?[\u4e00-\u9fff])(?:{'|'.join(chinese.split())})"
        rf"|(?<![a-z\d])(?=[a-z\d])(?:{words})s?(?![a-z])"
    )


_HEALTH = _any_of(_HEALTH_ZH, _HEALTH_EN)
_AFFAIRS = _any_of(
    _MONEY_ZH + _LAW_ZH + _RELATIONSHIPS_ZH + _JOB_SEARCH_ZH,
    _MONEY_EN + _LAW_EN + _RELATIONSHIPS_EN + _JOB_SEARCH_EN,
)
_HARMLESS = _any_of(_HARMLESS_ZH, _HARMLESS_EN)
_BIOGRAPHY = _any_of(_BIOGRAPHY_ZH, _BIOGRAPHY_EN)
_WORK = _any_of(_WORK_ZH, _WORK_EN)
_PERSONAL = _any_of(_PERSONAL_ZH, _PERSONAL_EN)


def is_sensitive(text: str) -> bool:
    """Whether a lower-case "key: text" concerns health, money, law, a relationship or job hunt."""
    text = _HARMLESS.sub(" ", text)
    is_health = not _PET.match(text) and _HEALTH.search(text)
    return bool(is_health or _AFFAIRS.search(text) or _JOB_OFFER.search(text))


def is_personal(text: str) -> bool:
    """Whether it is about the user or their family, rather than about their work."""
    # The work may come up only as what is affected: "Has chemo on Tuesdays, so no deploys then".
    telling = [text, *filter(is_sensitive, _CLAUSE_END.split(text))]
    return bool(_PERSONAL.search(text)) or any(
        _BIOGRAPHY.search(part) and not _WORK.search(part) for part in telling
    )
