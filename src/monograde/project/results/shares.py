"""Each grade's share, by its name."""

from monograde.project.log.project_file import Cache
from monograde.project.measures import Share


def shares(cache: Cache) -> dict[str, Share]:
    found = cache.learner().shares()
    by_grade = zip(cache.log.spec.grades, *(part.tolist() for part in found), strict=True)
    return {
        grade: Share(share=share, low=low, high=high, least=least, most=most)
        for grade, share, low, high, least, most in by_grade
    }
