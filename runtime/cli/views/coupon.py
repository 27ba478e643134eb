from curvezoo.runtime.cli.terminal import closing, say, table
from curvezoo.runtime.coupon.result import CouponResult


def show(result: CouponResult) -> None:
    scores = result.scores.drop(columns=["data", "task"])
    table(scores.to_dict("records"), "Daily changes in the current coupon; variance and MSD in bp²")
    say(f"Network: {result.hidden} tanh units on {', '.join(result.features)}")
    say(f"{result.verdict}\n")
    closing(result.manifest["notes"], result.out)
