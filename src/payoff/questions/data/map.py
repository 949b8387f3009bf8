import os
from typing import Annotated, Unpack

from payoff import words
from payoff.choices import one_of
from payoff.errors import InputError
from payoff.options import Output, Place, Reading, Source
from payoff.progress import progress_bar
from payoff.questions.question import question
from payoff.results.result import Result


class MapOptions(Reading, Output, total=False):
    id: Annotated[str, "COL", "The column that names each row's region, by code or by name. For points, their label."]
    column: Annotated[str, "COL", "The number or category to shade by. Without it, rows are counted."]
    combine: Annotated[
        str, "HOW", "For several rows in one place: sum, mean, median, min or max. By default, amounts are summed."
    ]
    key: Annotated[str, "FIELD", "The field of SHAPES that holds the values of --id. Found by default."]
    latitude: Annotated[str, "COL", "Plot points, with this latitude in degrees. Found by its name by default."]
    longitude: Annotated[str, "COL", "Their longitude."]
    shade: Annotated[bool, "", "Put each point in the region of SHAPES that holds it, and shade the regions."]


@question
def map(table: Source, shapes: Place | None = None, **options: Unpack[MapOptions]) -> Result:
    """Shade regions by a column, or plot rows as points.

    SHAPES is a shapefile, a zip of one, or GeoJSON. With --id, each row joins its region there, and whatever finds no
    match is listed. Otherwise rows are plotted by latitude and longitude, over SHAPES if given. The map is in the
    report, which needs no network.

    Example: payoff map sales.csv states.shp --id state --column revenue --out sales-map
    """
    from payoff.methods.mapping.keys import naming_regions
    from payoff.methods.mapping.places import columns_named_as, find_places
    from payoff.methods.mapping.regions import join_points, join_regions
    from payoff.methods.mapping.values import WAYS, choose_values
    from payoff.questions.data.map_presenting.points import present_points
    from payoff.questions.data.map_presenting.regions import present_regions
    from payoff.tables.formats.shapes import read_shapes
    from payoff.tables.read import read_table

    if not isinstance(shapes, str | os.PathLike | None):
        raise InputError(f"shapes is the path of a shapefile or of GeoJSON, not a {type(shapes).__name__}.")
    if options.get("shade") and shapes is None:
        raise InputError("--shade needs regions. Give a shapefile or GeoJSON after the table.")
    with progress_bar() as progress:
        progress("Reading the shapes", 0.1)
        outlines = None if shapes is None else read_shapes(os.fspath(shapes))
        progress("Reading the table", 0.5)
        rows = read_table(table, options)
        shown = choose_values(rows, options.get("column"), one_of(options, "combine", WAYS, None))
        has_degrees = bool(options.keys() & {"latitude", "longitude"} or options.get("shade"))
        if outlines is not None and not has_degrees:
            if "id" in options:
                joined = join_regions(rows, options["id"], shown, outlines, options.get("key"))
                return present_regions(rows, outlines, shown, joined)
            if not columns_named_as(rows, "latitude"):
                likely = naming_regions(rows, outlines)
                raise InputError(
                    "name the column that holds each row's region with --id, or plot with --latitude."
                    + (f" Try {words.flag('id', likely)}." if likely else "")
                )
        if "key" in options and not options.get("shade"):
            raise InputError("--key is for regions, and these would be points. Give SHAPES and --id or --shade.")
        places = find_places(rows, options.get("latitude"), options.get("longitude"), options.get("id"))
        if outlines is not None and options.get("shade"):
            progress("Finding each point's region", 0.7)
            joined = join_points(rows, places, shown, outlines, options.get("key"))
            return present_regions(rows, outlines, shown, joined)
        return present_points(rows, outlines, shown, places, options.get("id"))
