"""The requests by which a scorecard is edited, compared and signed. Only signing stores one."""

from typing import Literal

from fastapi import Response
from pydantic import BaseModel, NonNegativeInt

from monograde import Scorecard
from monograde.project import Casebook, Project
from monograde.project.shapes import Signing
from monograde.web.routes import ProjectRouter, Text, Uploaded, attachment, private
from monograde.web.views import Json, card_edits, scorecards
from monograde.web.views.card_forms import SectionForm, card_from

router = ProjectRouter()

router.on("GET", "/scorecard", slow=True)(scorecards.current)
router.on("GET", "/scorecard/offers", slow=True)(scorecards.offers)
router.on("POST", "/scorecard/edits")(card_edits.carried)

NO_REVISION = "No small change does better, so this is still the signed card."


class Fit(BaseModel):
    revise: bool = False
    fresh: bool = False
    terms: NonNegativeInt | None = None


class Edited(BaseModel):
    sections: list[SectionForm]

    def card(self, project: Project) -> Scorecard:
        return card_from(project.casebook, self.sections)


class Pair(Edited):
    against: str  # the other card's JSON
    page: NonNegativeInt = 0


class Download(Edited):
    suffix: Literal["txt", "sql", "json", "xlsx", "dmn"]
    dialect: str | None = None
    reasons: bool = False


class Signature(Edited):
    by: str
    note: str | None = None
    key: str


@router.on("POST", "/scorecard/fits", slow=True)
def fit(project: Project, given: Fit) -> Json:
    card = project.scorecard(**given.model_dump())
    same = given.revise and card.fingerprint == project.scorecard().fingerprint
    return scorecards.draft(project.casebook, card) | {"remark": NO_REVISION if same else None}


@router.on("POST", "/scorecard/uploads", slow=True)
def read_file(book: Casebook, upload: Uploaded) -> str:
    with upload.path() as path:
        return Scorecard.load(path).json()


@router.on("POST", "/scorecard/drafts", slow=True)
def draft(book: Casebook, card: Text) -> Json:
    return scorecards.draft(book, scorecards.from_json(card))


@router.on("POST", "/scorecard/trials", slow=True)
def trial(project: Project, given: Pair) -> Json:
    return scorecards.effect(project, given.sections, given.against)


@router.on("POST", "/scorecard/moves", slow=True)
def moved_rows(project: Project, given: Pair) -> Json:
    old = scorecards.from_json(given.against)
    return scorecards.moved_rows(project.casebook, old, given.card(project), given.page)


@router.on("POST", "/scorecard/moves/{format}", slow=True)
def moved_file(project: Project, given: Pair, format: Literal["xlsx", "csv"]) -> Response:
    with private(f"moved.{format}") as out:
        Project.compare(scorecards.from_json(given.against), given.card(project), project, out=out)
        return attachment(out)


@router.on("POST", "/scorecard/files", slow=True)
def download(project: Project, given: Download) -> Response:
    with private(f"scorecard.{given.suffix}") as out:
        card = given.card(project)
        project.scorecard(out, card=card, dialect=given.dialect, reasons=given.reasons)
        return attachment(out)


@router.on("POST", "/scorecard/signatures", slow=True)
def sign(project: Project, given: Signature) -> Signing:
    return project.sign(given.card(project), by=given.by, note=given.note, key=given.key)
