#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace fragscope::sql {

/// Thrown by everything here. The layers that use SQLite turn it into an Error at their own edge.
class Failure : public std::runtime_error {
public:
    explicit Failure(sqlite3* database);
    /// SQLite's primary result code.
    int code() const { return code_; }

private:
    int code_;
};

/// Bytes that are not text. They must stay as they are until the statement has run.
struct Blob {
    std::string_view bytes;
};

class Statement {
public:
    /// Takes ownership.
    explicit Statement(sqlite3_stmt* handle);

    /// Resets the statement and binds these parameters.
    template <typename... Values>
    Statement& with(const Values&... values) {
        restart();
        (bind(values), ...);
        return *this;
    }

    /// Each overload binds the next parameter.
    void bind(std::nullopt_t null);
    void bind(double value);
    void bind(std::string_view text);
    void bind(Blob blob);
    template <std::integral Integer>
    void bind(Integer value) {
        bindInteger(static_cast<std::int64_t>(value));
    }
    template <typename T>
    void bind(const std::optional<T>& value) {
        value ? bind(*value) : bind(std::nullopt);
    }

    /// Runs up to the next row. False when there is none.
    bool step();

    /// Each of these reads the next column of the current row.
    std::string nextText();
    template <std::integral Integer = std::uint64_t>
    std::optional<Integer> nextOptional() {
        const auto value = nextInteger();
        return value ? std::optional(static_cast<Integer>(*value)) : std::nullopt;
    }
    template <std::integral Integer = std::uint64_t>
    Integer next() {
        return static_cast<Integer>(nextInteger().value_or(0));
    }

    /// Binds the next parameter to a column of another statement's row, whatever its type.
    void bindColumn(const Statement& row, int column);

    sqlite3_stmt* handle() const { return handle_.get(); }

private:
    void restart();
    void bindInteger(std::int64_t value);
    std::optional<std::int64_t> nextInteger();
    void check(int result) const;

    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
    int parameter_ = 0;
    int column_ = 0;
};

/// For use by one thread at a time.
class Database {
public:
    /// SQLite normally creates helper files to read a database that has a write-ahead log. Abandoned and FileAlone
    /// create none and take no lock, so they are for a file that nobody writes to. Abandoned reads the log too, and
    /// FileAlone ignores it.
    enum class Mode : std::uint8_t { ReadOnly, Abandoned, FileAlone, Create };

    /// `path` is UTF-8, and absolute so that SQLite cannot take it for a URI.
    Database(const std::string& path, Mode mode);
    static Database inMemory() { return {":memory:", Mode::Create}; }

    /// Call this for an untrusted file, so that its views, virtual tables and schema functions do not run.
    void distrust() const;

    void execute(const std::string& statements) const;
    /// Whether the database's path now leads to another file, or to none.
    bool hasMoved() const;
    /// Rolls back the open transaction, if a failure has left one.
    void rollBack() const;
    Statement prepare(std::string_view statement) const;
    /// An INSERT with a parameter for each of the table's `columns`.
    Statement prepareInsert(std::string_view table, std::size_t columns) const;
    /// Like prepare() and prepareInsert(), but the statement is cached for the life of the connection. Use them for a
    /// statement that runs often, and always to completion.
    Statement& reused(std::string_view statement);
    Statement& inserter(std::string_view table, std::size_t columns);
    std::int64_t lastRowId() const;

    sqlite3* handle() const { return handle_.get(); }

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::map<std::string, Statement, std::less<>> reused_;
};

} // namespace fragscope::sql
