--!strict
-- Leaderboards: one record for each board and character, sorted by score.
--
-- A record has its character's name, so a page is one read whatever the size of the board.

local game = require("@tessera")
local mistakes = require("./mistakes")
local panel = require("./panel")
local records = require("./records")

type Entity = game.Entity

export type Board = {
	title: string,
	--- Whether a character's scores are added up, or only its highest counts. By default "sum".
	keep: ("sum" | "best")?,
}

local KEY_BYTES_MAX = 64
local PAGE_ROWS = 20

local leaderboard = {}

local boards: { [string]: Board } = {}
--- Both in the order in which the boards were added.
local keys: { string } = {}
local titles: { string } = {}

local function board_of(key: string): Board
	return boards[key] or error(`there is no leaderboard "{key}"`, 3)
end

--- Nil if the character has no score.
function leaderboard.score_of(character: string, key: string): number?
	board_of(key)
	local entry = game.record("scores", `{key}/{character}`)
	return entry and entry.score
end

--- The highest scores first. Each record's value has `character`, `name` and `score`.
function leaderboard.page(key: string, after: string?, limit: number?): game.Page
	board_of(key)
	return game.page("scores", { sort = "top", equal = { key }, descending = true, after = after, limit = limit })
end

--- Makes a score part of a transaction that the caller will make. Gives false if the board keeps the
--- best, and the player has had a score as high.
function leaderboard.include(transaction: game.Transaction, player: Entity, key: string, score: number): boolean
	local character = player.character :: string
	local entry = { board = key, character = character, name = player.name, score = 0 }
	local write: any = { table = "scores", key = `{key}/{character}`, owner = character }
	local part = "add"
	if board_of(key).keep == "best" then
		if score <= (leaderboard.score_of(character, key) or -math.huge) then
			return false
		end
		part, entry.score, write.value = "put", score, entry
	else
		write.field, write.amount, write.initial = "score", score, entry
	end
	records.append(transaction, part, write)
	return true
end

--- Records a score, in a transaction of its own.
function leaderboard.score(player: Entity, key: string, score: number)
	local transaction: game.Transaction = { reason = `score {key}` }
	if board_of(key).keep == "best" then
		transaction.done, transaction.data = "best_score", { key = key, score = score }
	end
	if leaderboard.include(transaction, player, key, score) then
		player:transact(transaction)
	end
end

--- A place is known only by counting from the top. So the state carries the first place of the page,
--- and the player's own score, which then costs no second read.
local function view(player: Entity, state: panel.State): panel.View
	local key, first = keys[table.find(titles, state.tab) or 1], state.first or 1
	local page = leaderboard.page(key, state.from, PAGE_ROWS)
	local own = state.own
	local rows: { panel.Row } = {}
	for index, record in page.records do
		local entry = record.value
		local is_own = entry.character == player.character
		own = if is_own then entry.score else own
		local name: panel.Cell = if is_own then { text = entry.name :: string, tone = "good" } else entry.name
		rows[index] = { cells = { first + index - 1, name, entry.score } }
	end
	if own == nil then
		own = leaderboard.score_of(player.character :: string, key) or false
	end
	local further = { tab = state.tab, from = page.next, first = first + #rows, own = own }
	return {
		title = "Leaderboards",
		tabs = titles,
		body = {
			{ text = if own then `Your score: {own}` else "You have no score yet." },
			{
				columns = { "Place", "Name", "Score" },
				rows = rows,
				empty = "Nobody has a score yet.",
				buttons = {
					{ text = "Top", go = { tab = state.tab }, disabled = first == 1 },
					{ text = "Next", go = further, disabled = page.next == nil },
				},
			},
		},
	}
end

local function register()
	game.table("scores", { sorts = { top = { "board", "score" } } })
	panel.add("leaderboard", { label = "Leaderboards", view = view })
	-- Two scores in one tick have read the same best. The one that lost the race may be the higher.
	game.on_done("best_score", function(player, refusal, lost: { key: string, score: number })
		if refusal == "changed" and boards[lost.key] then
			leaderboard.score(player, lost.key, lost.score)
		end
	end)
end

--- Scores are stored under the board's key, so keep that once people play.
function leaderboard.add(key: string, board: Board)
	if type(key) ~= "string" or #key == 0 or #key > KEY_BYTES_MAX then
		error(`a leaderboard's key comes first, and is a text of 1 to {KEY_BYTES_MAX} bytes`, 2)
	end
	local mistake = mistakes.in_fields(board, { title = "string", keep = "string|nil" })
		or mistakes.in_choice("keep", board.keep, { "sum", "best" })
		or (boards[key] or table.find(titles, board.title)) and "there is one of that key or title already"
	if mistake then
		error(`leaderboard "{key}": {mistake}`, 2)
	end
	if #keys == 0 then
		register()
	end
	boards[key] = board
	table.insert(keys, key)
	table.insert(titles, board.title)
end

return leaderboard
