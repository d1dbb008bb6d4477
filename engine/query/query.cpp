#include "engine/query/query.h"

#include "engine/model/units.h"
#include "engine/query/result_table.h"
#include "engine/report/region_tables.h"
#include "engine/report/summary_report.h"
#include "engine/store/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int stepsBetweenChecks = 1000;

std::string_view declaredTypeOf(const Column& column) {
    if (column.format == Format::Hex) {
        return addressType;
    }
    // No affinity for the rest, so that flags stay numbers and names stay text.
    return isNumeric(column.format) && column.format != Format::Share ? "INTEGER" : "";
}

void copyInto(const sql::Database& database, std::string_view name, const Table& table, Progress& progress) {
    std::string columns;
    for (const Column& column : table.columns) {
        columns += fmt::format(R"({}"{}" {})", columns.empty() ? "" : ", ", column.key, declaredTypeOf(column));
    }
    database.execute(fmt::format("CREATE TABLE {} ({})", name, columns));
    auto insert = database.prepareInsert(name, table.columns.size());
    const auto bind = [&insert]<typename T>(const T& value) {
        if constexpr (std::is_same_v<T, std::monostate>) {
            insert.bind(std::nullopt);
        } else {
            insert.bind(value);
        }
    };
    for (std::size_t row = 0; row < table.rowCount && !progress.cancelled(); ++row) {
        progress.report(row, table.rowCount);
        insert.with();
        for (const Column& column : table.columns) {
            const Cell cell =
                column.format == Format::Time ? exactValue(column.cell(row), column.format) : column.cell(row);
            std::visit(bind, cell.value());
        }
        insert.step();
    }
}

int allowOnlyReading(void* /*context*/, int action, const char* subject, const char* /*detail*/,
                     const char* /*database*/, const char* /*view*/) {
    const bool reads =
        action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE;
    return reads || (action == SQLITE_PRAGMA && sqlite3_stricmp(subject, "table_info") == 0) ? SQLITE_OK : SQLITE_DENY;
}

Cell cellAt(sql::Statement& row, int column) {
    switch (sqlite3_column_type(row.handle(), column)) {
    case SQLITE_INTEGER: return row.next<std::int64_t>();
    case SQLITE_FLOAT: row.next(); return sqlite3_column_double(row.handle(), column);
    case SQLITE_NULL: row.next(); return {};
    default: return row.nextText();
    }
}

Result<sql::Statement> prepareOne(const sql::Database& database, const std::string& text) {
    const auto prepare = [&database](const char*& rest) {
        sqlite3_stmt* prepared = nullptr;
        while (prepared == nullptr && *rest != '\0') {
            if (sqlite3_prepare_v2(database.handle(), rest, -1, &prepared, &rest) != SQLITE_OK) {
                throw sql::Failure(database.handle());
            }
        }
        return sql::Statement(prepared);
    };
    const char* rest = text.c_str();
    sql::Statement statement = prepare(rest);
    if (statement.handle() == nullptr) {
        return fail(Cause::BadInput, "The query is empty.", "Try: SELECT * FROM memmap");
    }
    if (prepare(rest).handle() != nullptr) {
        return fail(Cause::BadInput, "A query is one statement, and this has several.");
    }
    return statement;
}

Result<QueryResult> collectRows(sql::Statement& statement, Bytes sizeLimit) {
    QueryResult result;
    const int width = sqlite3_column_count(statement.handle());
    for (int i = 0; i < width; ++i) {
        const char* const type = sqlite3_column_decltype(statement.handle(), i);
        result.columns.push_back({sqlite3_column_name(statement.handle(), i), type ? type : ""});
    }
    for (Bytes size = 0; statement.step();) {
        for (int i = 0; i < width; ++i) {
            const std::string* const text = result.cells.emplace_back(cellAt(statement, i)).text();
            size += sizeof(Cell) + (text ? text->size() : 0);
        }
        if (size > sizeLimit) {
            return fail(Cause::BadInput, fmt::format("The query's result is larger than {}.", formatSize(sizeLimit)),
                        "Select fewer columns, or add a LIMIT.");
        }
    }
    return result;
}

Error errorOf(const sql::Failure& failure, const QueryLimits& limits) {
    if (failure.code() == SQLITE_INTERRUPT) {
        const double seconds = std::chrono::duration<double>(limits.time).count();
        return {Cause::BadInput, fmt::format("The query was stopped after {:g} s.", seconds),
                "Narrow it, or add a LIMIT."};
    }
    if (failure.code() == SQLITE_AUTH) {
        return {Cause::BadInput, "Queries are read-only: only SELECT is allowed."};
    }
    const bool unknownName = std::string_view(failure.what()).starts_with("no such");
    return {Cause::BadInput, fmt::format("The query failed: {}.", failure.what()),
            unknownName ? "The tables are memmap and captures; PRAGMA table_info(memmap) lists the columns." : ""};
}

} // namespace

Result<Table> runQuery(const CapturePtr& capture, std::vector<CaptureEntry> entries, const std::string& statement,
                       Progress& progress, const QueryLimits& limits) {
    try {
        const auto database = sql::Database::inMemory();
        database.execute("BEGIN");
        copyInto(database, "captures", captureTable(std::move(entries)), progress);
        copyInto(database, "memmap", regionTable(capture), progress);
        database.execute("COMMIT; PRAGMA query_only = ON");

        std::function<bool()> shouldStop = [&progress, deadline = Clock::now() + limits.time] {
            return progress.cancelled() || Clock::now() > deadline;
        };
        const auto ask = [](void* function) {
            return static_cast<int>((*static_cast<std::function<bool()>*>(function))());
        };
        sqlite3_progress_handler(database.handle(), stepsBetweenChecks, ask, &shouldStop);
        sqlite3_set_authorizer(database.handle(), allowOnlyReading, nullptr);

        auto result = prepareOne(database, statement).and_then([&](sql::Statement&& prepared) {
            return collectRows(prepared, limits.resultSize);
        });
        if (progress.cancelled()) {
            return failCancelled();
        }
        return result ? Result<Table>(resultTable(capture, std::move(*result))) : fail(result.error());
    } catch (const sql::Failure& failure) {
        return progress.cancelled() ? failCancelled() : fail(errorOf(failure, limits));
    }
}

} // namespace fragscope
