"""The commentator's fragments, each in English and Chinese.

A line is one fragment from each list of its topic, so any of them must fit any other.
"""

Fragments = list[tuple[str, str]]

CHINESE = {
    "red": "红队", "blue": "蓝队", "left": "左", "centre": "中", "right": "右",
    "Bear": "巨熊", "Tiger": "猛虎", "Falcon": "猎鹰", "Wolf": "灰狼", "Leopard": "花豹",
    "Stallion": "骏马", "Fox": "火狐", "Eagle": "金雕", "Lion": "雄狮", "Stag": "雄鹿",
    "Lynx": "山猫", "Dragon": "飞龙", "Octopus": "章鱼", "Shark": "白鲨", "Dolphin": "海豚",
    "Marlin": "旗鱼", "Orca": "虎鲸", "Otter": "海獭", "Albatross": "信天翁", "Seal": "海豹",
    "Manta": "蝠鲼", "Penguin": "企鹅", "Whale": "蓝鲸", "Heron": "苍鹭",
}  # fmt: skip

_SIDE_SHOT: Fragments = [
    ("{striker} drives it {shot}.", "{striker}抽射{shot}路。"),
    ("{striker} aims for the {shot} corner.", "{striker}瞄准{shot}侧死角。"),
    ("A short run, and {striker} goes {shot}.", "{striker}几步助跑，打向{shot}边。"),
    ("{striker} curls it to the {shot}.", "{striker}向{shot}搓出一道弧线。"),
]
_CENTRE_SHOT: Fragments = [
    ("{striker} goes down the middle.", "{striker}直取中路。"),
    ("A cheeky chip through the centre from {striker}.", "{striker}大胆地挑射中路。"),
    ("{striker} hammers it straight ahead.", "{striker}对着正前方一脚爆射。"),
]

TOPICS: dict[str, list[Fragments]] = {
    "prologue": [
        [
            ("Good evening, and welcome back.", "各位观众，晚上好。"),
            ("Not a seat is empty tonight.", "今晚看台座无虚席。"),
            ("The floodlights are on and the ground has gone quiet.", "灯光亮起，全场安静下来。"),
        ],
        [
            ("Nothing could separate red and blue.", "红蓝两队始终难分高下。"),
            ("Extra time settled nothing.", "加时赛也没能分出胜负。"),
            ("It all comes down to twelve yards.", "一切都要在十二码前了结。"),
        ],
        [
            ("The {side} team will kick first.", "{side}先罚。"),
            ("The coin sends {side} up first.", "硬币落下，{side}率先出场。"),
            ("We begin with {side}.", "首先主罚的是{side}。"),
        ],
    ],
    "introduction": [
        [
            ("Round {round}: {striker} steps up for {side}.", "第{round}轮，{side}的{striker}走向罚球点。"),
            ("{striker} places the ball for {side}.", "{side}的{striker}把球摆好。"),
            ("Next for {side} is {striker}.", "接下来是{side}的{striker}。"),
            ("The {side} team turns to {striker}.", "{side}把希望交给{striker}。"),
        ],
        [
            ("{keeper} bounces on the line.", "{keeper}在门线上来回跳动。"),
            ("{keeper} waits, arms wide.", "{keeper}张开双臂等着。"),
            ("{keeper} stares straight back.", "{keeper}紧紧盯着对手。"),
            ("Between the posts stands {keeper}.", "把守球门的是{keeper}。"),
            ("{keeper} gives nothing away.", "{keeper}不动声色。"),
        ],
    ],
    "same side, saved": [
        _SIDE_SHOT,
        [
            ("{keeper} reads it and saves!", "{keeper}判断对了方向，扑出去了！"),
            ("{keeper} flies {dive} and saves with one hand!", "{keeper}飞身向{dive}，单掌把球扑出！"),
            ("{keeper} is already there. Saved!", "{keeper}早就等在那里，扑出！"),
        ],
    ],
    "same side, goal": [
        _SIDE_SHOT,
        [
            ("{keeper} reads it but cannot reach it. Goal!", "{keeper}猜对了方向却够不着，球进了！"),
            ("{keeper} gets a fingertip to it, and still it is a goal!", "{keeper}指尖碰到了，球还是进了！"),
            ("{keeper} dives {dive} a moment too late. Goal!", "{keeper}向{dive}扑慢了半拍，球进了！"),
        ],
    ],
    "side, wide": [
        _SIDE_SHOT,
        [
            ("It slides wide of the post!", "球擦着立柱偏了！"),
            ("Too much on it: wide!", "角度太刁，打偏了！"),
            ("Wide! {keeper} was never needed.", "偏了！{keeper}虚惊一场。"),
        ],
    ],
    "side against centre, goal": [
        _SIDE_SHOT,
        [
            ("{keeper} is rooted to the spot. Goal!", "{keeper}站在原地，球进了！"),
            ("{keeper} stays central and can only watch. Goal!", "{keeper}守着中路，只能目送球进了！"),
            ("{keeper} never moves. Goal!", "{keeper}一动不动，球进了！"),
        ],
    ],
    "side against centre, saved": [
        _SIDE_SHOT,
        [
            (
                "{keeper} waits in the middle, then stretches out to save!",
                "{keeper}先守中路，再伸手把球扑出！",
            ),
            ("Not far enough: {keeper} saves without a dive!", "角度太正，{keeper}没倒地就扑出了！"),
            ("{keeper} stands tall and saves with a boot!", "{keeper}稳稳站住，伸脚把球扑出！"),
        ],
    ],
    "wrong way": [
        _SIDE_SHOT,
        [
            ("{keeper} goes {dive}, the wrong way. Goal!", "{keeper}扑向{dive}边，方向反了，球进了！"),
            ("{keeper} is fooled completely. Goal!", "{keeper}完全被骗过，球进了！"),
            ("Ball one way, {keeper} the other. Goal!", "球往一边，{keeper}往另一边，球进了！"),
        ],
    ],
    "centre, wide": [
        _CENTRE_SHOT,
        [
            ("It sails over the bar!", "球高出了横梁！"),
            ("Over the bar and into the crowd!", "球高高飞上了看台！"),
            ("It keeps rising, just over the bar!", "球越飞越高，稍稍高出横梁！"),
        ],
    ],
    "centre against dive, goal": [
        _CENTRE_SHOT,
        [
            ("{keeper} has already gone {dive}. Goal!", "{keeper}已经扑向{dive}边，球进了！"),
            ("{keeper} dives away and leaves the door open. Goal!", "{keeper}一倒地，中路大开，球进了！"),
            ("Had {keeper} only stood still! Goal!", "{keeper}要是不动就好了，球进了！"),
        ],
    ],
    "centre against centre": [
        _CENTRE_SHOT,
        [
            ("{keeper} stands still and makes an easy save!", "{keeper}原地不动，轻松扑出！"),
            ("Straight at {keeper}. Saved!", "正对着{keeper}，被扑出！"),
            ("{keeper} calls the bluff and saves!", "{keeper}看穿了心思，把球扑出！"),
        ],
    ],
    "centre against dive, saved": [
        _CENTRE_SHOT,
        [
            (
                "{keeper} dives {dive} but saves with a trailing leg!",
                "{keeper}扑向{dive}边，却用脚把球扑出！",
            ),
            ("{keeper} is falling away, and somehow saves!", "{keeper}已经倒地，竟然还是扑出了！"),
            ("It hits the diving {keeper} on the shin. Saved!", "球打在倒地的{keeper}腿上，被扑出！"),
        ],
    ],
    "victory": [
        [
            ("That settles it: {side} wins {won}–{lost}!", "比赛结束，{side}{won}比{lost}获胜！"),
            ("It is over, {won}–{lost} to {side}!", "{won}比{lost}，胜利属于{side}！"),
            ("The night belongs to {side}, {won}–{lost}!", "今夜属于{side}，比分{won}比{lost}！"),
        ],
        [
            ("The whole bench runs to {keeper}.", "全队都奔向{keeper}。"),
            ("Spare a thought for {loser}.", "也把掌声送给{loser}。"),
            ("They will sing about this for years.", "这一夜会被传唱很多年。"),
        ],
    ],
}
