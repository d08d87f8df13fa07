"""Each grade's share, by its name."""

from monograde.learning.shares import estimate_shares
from monograde.project.cache import Cache
from monograde.project.measures import Share
from monograde.project.validation import sampled_rows


def shares(cache: Cache) -> dict[str, Share]:
    found = estimate_shares(cache.learner().state, sampled_rows(cache))
    by_grade = zip(cache.log.spec.grades, *(part.tolist() for part in found), strict=True)
    return {
        grade: Share(share=share, low=low, high=high, least=least, most=most)
        for grade, share, low, high, least, most in by_grade
    }
