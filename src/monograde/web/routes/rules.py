"""Rules: listing the stated ones, trying a new one, and stating it."""

from fastapi import APIRouter
from pydantic import BaseModel

from monograde.project import Project
from monograde.project.shapes import Logged, Stated
from monograde.web.routes import Named
from monograde.web.routes.results import AsReturned

router = APIRouter(route_class=AsReturned)


class RuleForm(BaseModel):
    when: list[tuple[str, str]]  # pairs, since JavaScript reorders an object's numeric keys
    at_least: str | None = None
    at_most: str | None = None
    note: str | None = None
    by: str | None = None
    key: str | None = None

    def state(self, project: Project, *, dry_run: bool) -> Stated:
        options = self.model_dump(exclude={"when"})
        when = project.understood(dict(self.when))
        return project.spelt(project.add_rule(when, **options, dry_run=dry_run))


@router.get("/rules")
def rules(access: Named) -> list[Logged]:
    with access.asking() as project:
        return project.rulebook()


@router.post("/rule-trials")
def try_rule(access: Named, rule: RuleForm) -> Stated:
    with access.viewing() as project:
        return rule.state(project, dry_run=True)


@router.post("/rules")
def state_rule(access: Named, rule: RuleForm) -> Stated:
    with access.asking() as project:
        return rule.state(project, dry_run=False)
