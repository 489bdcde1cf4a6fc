"""The words that the reader knows without a thesaurus, by the part that they play. An underscore joins a phrase."""

from enum import Enum, auto


class Part(Enum):
    THING = auto()  # worth a query wherever it stands
    SIGN = auto()  # a thing only with a word before it: "hail damage"
    CROP = auto()  # what things are seen on
    ROUTINE = auto()  # weather, people and equipment
    SEEING = auto()  # makes a thing of an unknown word beside it
    BEING = auto()  # any other verb
    NOT = auto()  # denies what follows, or else what came before
    WITHOUT = auto()  # denies only what follows
    GONE = auto()  # denies only what came before
    MAYBE = auto()  # what follows was feared, sought or planned for
    FEARED = auto()  # and so was what came before
    AMOUNT = auto()
    PLACING = auto()  # what follows is a place or a means
    FILLER = auto()
    AND = auto()
    OR = auto()
    BUT = auto()
    COMMA = auto()
    UNKNOWN = auto()
    CONDITION = auto()  # a date, a zone or a bound


ENGLISH = {
    Part.THING: """
        rust blight mildew mold mould smut rot wilt wilting blast scab mosaic canker anthracnose virus fungus scald bunt
        eyespot ergot blotch septoria fusarium sclerotinia botrytis clubroot dieback damping_off take_all blackleg
        chlorosis necrosis yellowing browning bleaching discoloration discolouration stunting defoliation deficiency
        scorch scorching curl curling firing lodging greensnap green_snap leaf_rolling senescence sunscald crust aphid
        armyworm worm bollworm cutworm earworm rootworm wireworm borer corn_borer locust grasshopper beetle weevil mite
        thrips whitefly hopper planthopper leafhopper caterpillar moth bug slug snail nematode grub maggot midge miner
        leafminer looper rodent vole weed ragweed pigweed waterhemp blackgrass ryegrass thistle striga flood flooding
        floodwater waterlogging ponding standing_water under_water inundation drought erosion gully gullies rill
        landslide mudslide sinkhole subsidence washout salinity salinization salinisation crusting compaction siltation
        wildfire fire burning burn_scar smoke deforestation logging clearcut clear_cut dumping landfill mining quarry
        spill slick algae algal_bloom encroachment construction debris winterkill hail hailstorm frost mice rat boar
        deer rabbit geese clearing breach breakage silt sediment pit wild_oat volunteer_corn volunteer_maize
        patchy_emergence stand_loss bare_patch bare_soil solar_panel solar_farm excavation overgrazing leak seepage
        """,
    Part.SIGN: """
        disease pest damage injury stress spot spotting lesion streak streaking stripe striping patch pustule symptom
        infestation infection outbreak colony larva larvae egg pressure activity burn emergence gap loss feeding drift
        """,
    Part.CROP: """
        maize corn wheat rice soy soybean soya soya_bean bean barley oat rye sorghum millet cotton canola rapeseed
        oilseed_rape sunflower potato tomato peanut groundnut sugarcane sugar_beet beet alfalfa cassava tobacco tea
        grape vine apple citrus cabbage pea chickpea lentil winter_wheat spring_wheat crop
        """,
    Part.ROUTINE: """
        weather rain rainfall shower drizzle downpour storm thunderstorm wind breeze gust sun sunshine sky cloud
        cloud_cover fog mist dew snow heat humidity temperature precipitation moisture condition visibility front spell
        team crew staff scout farmer grower agronomist technician driver manager owner worker people visitor truck car
        tractor sprayer drone uav battery camera gps signal fuel tyre tire equipment kit trap sample sampling photo
        image imagery data report note record meeting lunch visit trip survey inspection flight route access time delay
        delivery invoice budget cost price lab laboratory result fertiliser fertilizer fungicide insecticide herbicide
        pesticide spray spraying irrigation harvest planting sowing yield growth progress stage tassel silk flowering
        problem issue concern change difference improvement increase decrease need action work plan way key gate office
        station sensor gauge reading summary comment remark observation finding nothing anything everything something
        stand health colour color vigour vigor weed_control pest_control
        """,
    Part.SEEING: """
        see saw seen seeing sighted sighting found find spotted observe observed noted noticed detected detect recorded
        reported confirmed identified discovered diagnosed documented counted present visible evident appear appeared
        appearing emerged show showed shown showing sign_of evidence_of trace_of symptom_of patch_of outbreak_of case_of
        presence_of there_is there_are there_was there_were there's affected_by hit_by damaged_by infested_with
        infected_with suffering_from suffered broke_out turned_up showed_up picked_up came_across positive_for returned
        recurred turned_out_to_be yes confirm occurred took_place went_up built erected installed constructed dug dumped
        expanding encroaching causing_damage
        """,
    Part.BEING: """
        is are was were be been being has have had having do does did got get remain remained look looked looking seem
        seemed continue continued persist persisted spread spreading began begun start started starting became cause
        caused causing left hit took taken taking made went came ran keep kept reach reached cover covered covering
        affect affected affecting develop developed developing increasing building_up moving worsening rose fell walked
        visited checked scouted inspected surveyed flew flown said say think brought gave set put not_only not_spread
        not_spreading not_yet_spread not_worsened not_improved not_changed not_severe not_serious not_bad not_widespread
        not_treated not_sprayed not_been_treated not_been_sprayed not_recovered not_drained no_worse no_better no_change
        no_doubt not_gone not_cleared not_under_control hasn't_spread
        """,
    Part.NOT: """
        no not none nobody never neither nil zero negative nothing no_longer didn't don't doesn't wasn't weren't isn't
        aren't hasn't haven't hadn't couldn't can't cannot could_not ruled_out hardly_any failed_to unable_to yet_to
        unaffected false
        """,
    Part.WITHOUT: "without free_of free_from clear_of absence_of lack_of rather_than instead_of negative_for",
    Part.GONE: """
        absent free gone disappeared cleared_up eradicated undetected receded drained_away was_negative were_negative
        came_back_negative
        """,
    Part.MAYBE: """
        if unless whether may might could would should will shall must risk_of risk_for threat_of chance_of expect watch
        watch_for look_for looked_for looking_for look_out_for check check_for checked_for scout_for scouted_for
        scouting_for inspected_for searched_for surveyed_for tested_for monitor monitoring prevent preventing avoid
        against recommend advise please in_case favour favor favourable favorable conducive resistant_to susceptible_to
        for looked_like mistaken_for protect protected worried_about concerned_about plan_to to_control treat
        """,
    Part.FEARED: """
        risk likely unlikely expected predicted resistant resistance tolerant prevention warning control forecast
        """,
    Part.AMOUNT: """
        some few several many much more most less little lot lots plenty heavy heavier light slight mild moderate severe
        serious bad minor major significant extensive widespread scattered isolated localised localized patchy high low
        large small big new fresh further early first initial clear obvious active possible probable suspected apparent
        considerable substantial noticeable occasional sporadic abundant numerous worse worst common typical classic one
        two three four five six seven eight nine ten twenty dozen half third quarter percent about around roughly
        """,
    Part.PLACING: """
        that in on at to from by with near along across through throughout over under above below between among within
        into onto beside behind during after before since until per via than as like toward towards next_to due_to
        """,
    Part.FILLER: """
        the a an this these those any all both each every either other another same such its their our my his her we i
        they he she it you them us there here which who where when what of up out off down also too again still yet
        already now then so very quite well far ever once today morning afternoon evening night day week month year
        season field zone plot block area row edge corner side part end plant low_spot hot_spot ha hectare acre mu m cm
        mm km kg test level number count severity incidence status type name date location good fine healthy normal
        clean ok okay dry wet warm hot cold cool humid sunny cloudy overcast windy unusual wrong else last next
        everywhere sometime somewhere anywhere elsewhere
        """,
    Part.AND: "and plus as_well_as along_with together_with",
    Part.OR: "or nor",
    Part.BUT: "but however although though while whereas except apart_from aside_from other_than only just because",
}

CHINESE = {
    Part.THING: """
        病 虫 螟 蚜 蛾 虱 螨 蝽 蝗 斑 蚜虫 蝗虫 粘虫 黏虫 玉米螟 棉铃虫 稻飞虱 稻瘟病 稻曲病 稻纵卷叶螟 草地贪夜蛾
        红蜘蛛 蓟马 地老虎 蛴螬 蝼蛄 叶蝉 跳甲 蜗牛 福寿螺 大斑病 小斑病 叶斑病 叶锈病 条斑病 条锈病 叶枯病 白叶枯病
        根腐病 茎腐病 早疫病 晚疫病 花叶病 病毒病 黑穗病 穗腐病 地下害虫 食心虫 卷叶螟 二化螟 三化螟 全蚀病 小叶病
        丛枝病 曲叶病 卷叶病 倒伏 积水 内涝 洪涝 洪水 涝害 涝灾 渍害 渍涝 水淹 淹水 被淹 受淹 受涝 干旱 旱情 旱灾 受旱
        冷害 霜冻 雹灾 雹害 风灾 药害 肥害 鼠害 草害 热害 杂草 黄化 发黄 发红 黄叶 黄苗 压塌 倒塌 冲毁 淹没 雹伤 枯黄
        枯萎 枯死 萎蔫 卷叶 早衰 矮化 死苗 缺苗 缺苗断垄 烂根 霉变 缺氮 缺磷 缺钾 缺锌 缺肥 缺水 缺素 盐碱化 盐渍化 板结
        侵蚀 水土流失 冲沟 滑坡 泥石流 塌方 塌陷 撂荒 火点 火灾 山火 秸秆焚烧 焚烧 过火 砍伐 毁林 违建 违章建筑 违法建筑
        采砂 采矿 蓝藻 水华 溢油 垃圾 冰雹 雪灾 垮塌 水毁 决口 溃堤 漫堤 淤积 野猪 毁田 开垦 挖塘 光伏板 畸形 腐烂 落叶
        落果 焦枯 白穗 空秆 贪青 冻害
        """,
    Part.SIGN: "病害 虫害 病虫 病虫害 害虫 灾害 病斑 斑点 斑块 条纹 幼虫 成虫 虫卵",
    Part.CROP: """
        玉米 夏玉米 春玉米 小麦 冬小麦 春小麦 水稻 早稻 晚稻 中稻 大豆 黄豆 大麦 燕麦 高粱 谷子 棉花 油菜 向日葵 马铃薯
        土豆 番茄 花生 甘蔗 甜菜 苜蓿 红薯 甘薯 烟草 茶树 葡萄 苹果 柑橘 白菜 蔬菜 果树 作物 庄稼 麦田 稻田 棉田
        """,
    Part.ROUTINE: """
        天气 气温 温度 湿度 高温 低温 降温 雨 降雨 降水 暴雨 大雨 中雨 小雨 阵雨 雷雨 阴雨 雨量 大风 风力 风速 台风 雾
        露水 雪 晴 多云 云 光照 墒情 人员 农户 村民 技术员 专家 司机 车辆 无人机 电池 设备 相机 信号 故障 样本 样品 照片
        影像 数据 报告 会议 时间 费用 农药 化肥 药剂 杀虫剂 杀菌剂 除草剂 杀虫 除虫 施肥 灌溉 浇水 收割 收获 播种 产量
        长势 抽穗 抽雄 拔节 灌浆 开花 问题 异常 情况 变化 好转 工作 任务 计划 结果 记录 影响 趋势 虫情 病情 备注 测报灯
        诱虫 虫口 虫量
        """,
    Part.SEEING: """
        发现 出现 发生 见 见到 可见 看到 查见 发觉 遭遇 拍到 查到 观察到 监测到 检测到 检出 存在 有 呈现 遭受 遭 爆发
        暴发 感染 确认 确诊 新建 新增 建起 建成 搭建 堆放
        """,
    Part.BEING: """
        是 为 呈 达 达到 导致 造成 引起 引发 受 受到 蔓延 扩散 扩展 加重 减轻 危害 为害 发病 染病 感病 巡查 巡田 巡视
        调查 踏查 查看 复查 检查 普查 反映 上报 显示 进行 开展 完成 开始 持续 继续 进入 伴 伴有 表现 流行 不仅 不但
        未扩散 未蔓延 没有扩散 未见扩散 未加重 未见好转 没有好转 未防治 未喷药 未施药 未打药 未及时 未退 未消退 未排
        未缓解 未得到 不排除 不严重 不重 不断 无法 不到 不足 不良 不齐
        """,
    Part.NOT: "未 没 没有 无 否 并非 不是 不再 排除 阴性 不存在 不曾 看不出 不见 看不到 查不到 找不到",
    Part.WITHOUT: "而非",
    Part.GONE: "消失 已消退 已退 已排干 已排除 绝迹 根除",
    Part.MAYBE: """
        预计 预测 预报 可能 或将 将 如果 若 如 一旦 是否 有无 有没有 防 防止 预防 防范 防治 防控 谨防 严防 以防 避免
        警惕 注意 关注 建议 需 需要 应 请 易 容易 有利于 利于 抗 排查 监测 针对 担心 加强 做好
        """,
    Part.FEARED: "风险 预警 隐患 可能性 抗性",
    Part.AMOUNT: """
        少量 大量 零星 个别 部分 局部 大面积 小面积 大片 成片 连片 普遍 严重 轻微 轻度 中度 重度 明显 较重 较轻 偏重
        偏轻 较多 较少 不少 一些 少数 多数 多处 几处 一处 两处 不同程度 疑似 典型 初期 早期 新 约 左右 点片 中等 重 轻
        一定 很多 许多
        """,
    Part.PLACING: "在 于 从 自 对 向 由 因 由于 经 沿 靠近 截至",
    Part.FILLER: """
        的 了 着 过 也 都 均 已 已经 还 仍 仍然 依然 又 再 再次 首次 正 正在 尚 暂 暂时 很 较 最 其 该 此 这 那 各 等
        任何 其他 其余 我们 我 他们 目前 当前 现在 现场 同时 同样 陆续 相继 期间 以来 上午 下午 早上 傍晚 夜间 凌晨 当天
        当日 未来 近期 近日 上 中 下 内 里 后 前 时 处 一带 附近 周边 田间 田里 地里 地头 田边 地块 田块 片区 区域 低洼
        低洼处 低洼地 田 地 植株 叶片 叶面 下部 上部 中部 基部 病株 病叶 病株率 病叶率 发病率 率 面积 程度 症状 迹象
        现象 痕迹 踪迹 亩 株 头 个 公顷 米 厘米 成 正常 良好 健康 整体 总体 基本 主要 全部 所有 日期 地点 不错 不过是
        有效 有所 有关 有点 有些 意见 应用 角 侧 不
        """,
    Part.AND: "和 与 及 以及 并 且 并且 跟",
    Part.OR: "或 或者",
    Part.BUT: "但 但是 不过 然而 而 却 仅 只 只是 只有 唯 另 另外 此外 除 除了",
}

PARTS = {
    word.replace("_", " "): part
    for language in (ENGLISH, CHINESE)
    for part, words in language.items()
    for word in words.split()
}
NAME_ENDINGS = "病虫螟蚜蛾虱螨蝽蝗斑"  # the characters before one of these belong to the name
# Words that stand for what they leave to be seen.
STATES = {
    **dict.fromkeys(("flooded", "submerged", "inundated", "underwater", "under water"), "flooding"),
    **dict.fromkeys(("lodged", "flattened"), "lodging"),
    **{"waterlogged": "waterlogging", "eroded": "erosion", "wilted": "wilting", "stunted": "stunting"},
    **{"yellowed": "yellowing", "defoliated": "defoliation"},
    **{"hail": "hail damage", "hailstorm": "hail damage", "frost": "frost damage", "冰雹": "雹灾"},
}
# Most other words that end in -ed are verbs.
HARMED = ("burned", "burnt", "scorched", "collapsed", "damaged", "blocked", "breached", "abandoned", "uprooted")
# These verbs are so common that an unknown word after one counts only in a clause with a date, a zone or a crop.
WEAK_VERBS = ("有", "存在", "见", "there", "reported", "noted", "show", "yes")
VAGUE = ("disease", "pest", "damage", "stress", "infe", "symptom", "病", "虫", "害")  # "pest damage" names nothing
# After one of these and a colon, as in a table's row, stands what was seen.
LABELS = r"(?:observation|finding|sighting|disease|pest|problem|issue|symptom|thing)s?|病害|虫害|灾害|现象|症状|问题"
