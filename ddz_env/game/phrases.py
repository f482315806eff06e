"""The phrases of `View.describe`: the kinds of move, and each rule that differs from `classic`."""

from ..rules.moves import Kind

CHINESE_KINDS = {
    Kind.CALL: "叫地主",
    Kind.GRAB: "抢地主",
    Kind.DOUBLE: "加倍",
    Kind.SUPER_DOUBLE: "超级加倍",
    Kind.REDOUBLE: "再加倍",
    Kind.SINGLE: "单张",
    Kind.PAIR: "对子",
    Kind.TRIPLE: "三张",
    Kind.TRIPLE_WITH_SINGLE: "三带一",
    Kind.TRIPLE_WITH_PAIR: "三带一对",
    Kind.STRAIGHT: "顺子",
    Kind.PAIR_CHAIN: "连对",
    Kind.PLANE: "飞机",
    Kind.PLANE_WITH_SINGLES: "飞机带单张",
    Kind.PLANE_WITH_PAIRS: "飞机带对子",
    Kind.FOUR_WITH_SINGLES: "四带二",
    Kind.FOUR_WITH_PAIRS: "四带两对",
    Kind.ROCKET_WITH_SINGLES: "双王带二",
    Kind.ROCKET_WITH_PAIRS: "双王带两对",
    Kind.SHUTTLE: "航天飞机",
    Kind.SHUTTLE_WITH_SINGLES: "航天飞机带单张",
    Kind.SHUTTLE_WITH_PAIRS: "航天飞机带对子",
    Kind.SOFT_BOMB: "软炸弹",
    Kind.BOMB: "炸弹",
    Kind.WILD_BOMB: "癞子炸弹",
    Kind.ROCKET: "王炸",
    Kind.FOREIGN: "平台特有的牌型",
}

OPTIONS: dict[tuple[str, object], tuple[str, str]] = {
    ("rocket_with_two", False): ("The rocket carries no kickers.", "双王不能带牌。"),
    ("both_jokers_as_kickers", True): ("Both jokers may be kickers of one move.", "大小王可以一起作带牌。"),
    ("repeated_kickers", False): ("Single kickers must differ in rank.", "带的单张点数不能相同。"),
    ("shuttles", True): (
        "Fours in a row are a shuttle, which is no bomb.",
        "连续的四张是航天飞机，不算炸弹。",
    ),
    ("triple_kickers", "singles"): ("Triples and planes carry only singles.", "三张和飞机只能带单张。"),
    ("triple_kickers", "pairs"): ("Triples and planes carry only pairs.", "三张和飞机只能带对子。"),
    ("triple_kickers", "none"): ("Triples and planes carry no kickers.", "三张和飞机不能带牌。"),
    ("four_kickers", "singles"): ("Fours carry only singles.", "四张只能带单张。"),
    ("four_kickers", "pairs"): ("Fours carry only pairs.", "四张只能带对子。"),
    ("four_kickers", "none"): ("Fours carry no kickers.", "四张不能带牌。"),
    ("fours_as_kickers", True): ("Four of a rank may be kickers.", "四张相同的牌可以作带牌。"),
    ("spring", True): (
        "The stake doubles if the farmers never play, or if the landlord loses after one move.",
        "春天：农民一张未出，或地主只出一手就输，分数翻倍。",
    ),
    ("all_pass", "first_bidder"): (
        "If nobody bids, the first bidder is the landlord at 1.",
        "无人叫牌时，第一个叫牌的人当地主，底分为 1。",
    ),
    ("auction", "call_and_grab"): (
        "One player calls to be the landlord, and others may grab the place. Each grab doubles the stake.",
        "一人叫地主后，其他人可以抢地主，每抢一次分数翻倍。",
    ),
    ("doubling", "together"): (
        "After the auction each player may double, in secret until all have chosen.",
        "叫牌后每人可以加倍，三人都选完才公开。",
    ),
    ("doubling", "farmers_first"): (
        "After the auction each farmer may double in secret. The landlord may then redouble those who did.",
        "叫牌后农民可以各自暗中加倍，然后地主可以对加倍的农民再加倍。",
    ),
    ("super_double", True): ("A super double multiplies by four.", "超级加倍是四倍。"),
    ("bottom_after_doubling", True): (
        "Nobody sees the bottom until any doubling is over.",
        "加倍结束后才亮底牌。",
    ),
    ("no_shuffle", True): ("The cards are barely shuffled, so bombs are common.", "不洗牌，炸弹很多。"),
    ("players", 2): (
        "There are two players. The deck has no 3s or 4s, and nine cards are set aside, seen by nobody. They "
        "grab in turn, four times at most. The farmer wins as soon as it holds no more cards than the "
        "handicap, which is 1, plus one for each grab.",
        "二人斗地主：去掉 3 和 4，另有九张牌不发，谁也看不到。两人轮流抢地主，最多抢四次。"
        "地主让牌：起始让 1 张，每抢一次多让 1 张；农民的手牌不多于让牌数就获胜。",
    ),
    ("wild_cards", True): (
        "Once there is a landlord, one rank is drawn, and its four cards are wild. Each may stand for any "
        "rank but a joker; a body of wilds alone keeps their own rank. A star follows each rank that a wild "
        "stands for, as in 5555*. Bombs rise by class, then by rank: a soft bomb, which has naturals and "
        "wilds; four naturals; the four wilds; the rocket. A soft bomb doubles the stake, and the others "
        "multiply it by 4.",
        "确定地主后抽一个点数，它的四张牌是癞子。癞子可以当大小王以外的任何牌；"
        "主体全是癞子时只算本身的点数。癞子代替的牌后面加星号，如 5555*。"
        "炸弹先比种类，再比点数，从小到大是：带癞子的软炸弹、不带癞子的炸弹、四张癞子、王炸。"
        "软炸弹使分数翻倍，其余的乘 4。",
    ),
}
