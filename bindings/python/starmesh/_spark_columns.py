"""Spark's columns in forms that come back from pandas unchanged.

pandas turns NaN into null and whole numbers beside a null into floats, holds times only from 1677 to 2262, and gets
them as local times, which are ambiguous when clocks go back.
"""

from pyspark.sql import Column, functions, types

_EPOCH = "1970-01-01"
_FLOATS = (types.FloatType, types.DoubleType)
_AS_TEXT = (*_FLOATS, types.LongType, types.DayTimeIntervalType)


def named(name: str) -> Column:
    """The column of exactly this name, dots and all."""
    return functions.col("`" + name.replace("`", "``") + "`")


def packed(schema: types.StructType) -> list[Column]:
    """The columns that carry a row through pandas."""
    carried = [named(f.name) if isinstance(f.dataType, _FLOATS) else _pack(named(f.name), f.dataType) for f in schema]
    # Floats are most of a row, and text would be dear. So is every column, so one holds all their flags, if any is set.
    flags = functions.array(
        *(functions.isnan(named(f.name)) if isinstance(f.dataType, _FLOATS) else functions.lit(False) for f in schema)
    )
    nans = functions.when(functions.array_contains(flags, True), flags).alias("nans")
    return [*(column.alias(f"p{place}") for place, column in enumerate(carried)), nans]


def unpacked(schema: types.StructType) -> list[Column]:
    """The columns that `packed` was given."""

    def restored(place: int, kind: types.DataType) -> Column:
        column = named(f"p{place}")
        if isinstance(kind, _FLOATS):
            return functions.when(named("nans")[place], functions.lit(float("nan")).cast(kind)).otherwise(column)
        return _unpack(column, kind)

    return [restored(place, f.dataType).alias(f.name, metadata=f.metadata) for place, f in enumerate(schema)]


def _pack(column: Column, kind: types.DataType) -> Column:
    match kind:
        case types.TimestampType() | types.TimestampNTZType():
            return microseconds(column, kind).cast("string")
        case types.DateType():
            return functions.unix_date(column)
        case types.ArrayType():
            return functions.transform(column, lambda item: _pack(item, kind.elementType))
        case types.MapType():
            return _pack(functions.map_entries(column), _entries(kind))
        case types.StructType():
            fields = (_pack(column[f.name], f.dataType).alias(f"f{place}") for place, f in enumerate(kind))
            return functions.when(column.isNotNull(), functions.struct(*fields))
        case types.UserDefinedType():
            return functions.to_json(functions.struct(column.alias("value")))
    return column.cast("string") if isinstance(kind, _AS_TEXT) else column


def _unpack(column: Column, kind: types.DataType) -> Column:
    match kind:
        case types.TimestampType():
            return functions.timestamp_micros(column.cast("long"))
        case types.TimestampNTZType():
            micros, day = column.cast("long"), 86_400_000_000
            within = functions.pmod(micros, functions.lit(day))
            date = functions.date_from_unix_date(functions.round((micros - within) / day).cast("int"))
            return date.cast("timestamp_ntz") + functions.make_dt_interval(secs=within.cast("decimal(12, 0)") / 10**6)
        case types.DateType():
            return functions.date_from_unix_date(column)
        case types.ArrayType():
            return functions.transform(column, lambda item: _unpack(item, kind.elementType))
        case types.MapType():
            return functions.map_from_entries(_unpack(column, _entries(kind)))
        case types.StructType():
            fields = (_unpack(column[f"f{place}"], f.dataType).alias(f.name) for place, f in enumerate(kind))
            return functions.when(column.isNotNull(), functions.struct(*fields))
        case types.UserDefinedType():
            return functions.from_json(column, types.StructType().add("value", kind))["value"]
    return column.cast(kind)


def _entries(kind: types.MapType) -> types.ArrayType:
    return types.ArrayType(types.StructType().add("key", kind.keyType).add("value", kind.valueType))


def microseconds(column: Column, kind: types.DataType) -> Column:
    """A time or a date, counted from 1970, whatever the session's time zone."""
    if isinstance(kind, types.TimestampType):
        return functions.unix_micros(column)
    since = column.cast("timestamp_ntz") - functions.lit(_EPOCH).cast("timestamp_ntz")
    return (since.cast("decimal(20, 6)") * 10**6).cast("long")


def as_key(field: types.StructField) -> Column:
    """A column to group by. Checkpoints hold its type, so this can never change."""

    def stored(kind: types.DataType) -> types.DataType:
        match kind:
            case types.LongType():
                return types.StringType()
            case types.ArrayType():
                return types.ArrayType(stored(kind.elementType), kind.containsNull)
            case types.MapType():
                return types.MapType(kind.keyType, stored(kind.valueType), kind.valueContainsNull)
            case types.StructType():
                return types.StructType([types.StructField(f.name, stored(f.dataType), f.nullable) for f in kind])
        return kind

    return named(field.name).cast(stored(field.dataType))


def is_vector(kind: types.DataType) -> bool:
    """Whether a column holds many features: an array of numbers, or a vector of `pyspark.ml`."""
    if isinstance(kind, types.ArrayType):
        return isinstance(kind.elementType, types.NumericType | types.BooleanType)
    return isinstance(kind, types.UserDefinedType) and type(kind).__name__ == "VectorUDT"


def as_feature(field: types.StructField) -> Column:
    """A double, or an array of them."""
    column = named(field.name)
    if isinstance(field.dataType, types.UserDefinedType):
        from pyspark.ml.functions import vector_to_array  # It takes a second to import.

        return functions.when(column.isNotNull(), vector_to_array(column))
    return column.try_cast("array<double>" if isinstance(field.dataType, types.ArrayType) else "double")
