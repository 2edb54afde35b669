--!strict
-- Letters as they are stored. mail.luau has the mailbox that players see.
--
-- A letter is a record and, while it has goods, a container: its parcel. The recipient owns both,
-- unless the parcel can go back. Such a parcel must outlast a recipient who is deleted, so the world
-- owns it, and a record in "parcels" that holds no player's words.
-- There is no record of a mailbox as a whole, so those who write to one player never conflict.

local game = require("@tessera")
local records = require("./records")

type Entity = game.Entity

--- A letter to be sent.
export type Draft = {
	to: game.Character,
	--- The name that the recipient sees.
	sender: string,
	--- The id of the character who wrote it. Without one, its goods wait for ever.
	from: string?,
	subject: string,
	text: string?,
	--- Goods to put in its parcel, and goods to make there.
	move: { game.Selection }?,
	create: { game.NewItem }?,
}

export type Letter = {
	to: string,
	sender: string,
	from: string?,
	subject: string,
	text: string?,
	sent: number,
	is_unread: boolean,
	has_parcel: boolean,
	--- The time at which its parcel goes back.
	returns: number?,
}

--- In "parcels", by the letter's key, while a parcel can go back.
type Returnable = { from: string, to: string, returns: number }

--- As many as any container holds, so that a script's large delivery fits.
local PARCEL_STACKS = 256
--- At 16 to a run, about 275,000 parcels can return in a day.
local RETURN_PERIOD_SECONDS = 5

local letters = {}

local settings: { return_seconds: number? } = {}

function letters.is_set_up(): boolean
	return settings.return_seconds ~= nil
end

--- The name of the letter's container.
function letters.parcel(key: string): string
	return `mail/{key}`
end

--- What the keys of all letters from one character to another begin with.
function letters.prefix(to: string, from: string?): string
	return `{to}/{from or "world"}/`
end

--- Adds a letter to a transaction, so that it is sent only if all the rest happens. Gives its key.
function letters.enclose(transaction: game.WorldTransaction, draft: Draft): string
	if not settings.return_seconds then
		error("no script has called mail.setup", 2)
	end
	local to = draft.to.id
	local key = letters.prefix(to, draft.from) .. records.new_id()

	local has_parcel = false
	for _, part in { "move", "create" } do
		for _, goods in (draft :: any)[part] or {} do
			local addressed = table.clone(goods)
			addressed.to, has_parcel = letters.parcel(key), true
			records.append(transaction, part, addressed)
		end
	end
	local returns = if has_parcel and draft.from then game.now() + settings.return_seconds else nil
	if has_parcel then
		local owner = if returns then nil else to
		records.append(transaction, "open", { name = letters.parcel(key), size = PARCEL_STACKS, owner = owner })
	end
	if returns then
		local returnable: Returnable = { from = draft.from :: string, to = to, returns = returns }
		records.append(transaction, "put", { table = "parcels", key = key, value = returnable })
	end

	local letter: Letter = {
		to = to,
		sender = draft.sender,
		from = draft.from,
		subject = draft.subject,
		text = draft.text,
		sent = game.now(),
		is_unread = true,
		has_parcel = has_parcel,
		returns = returns,
	}
	records.append(transaction, "put", { table = "letters", key = key, value = letter, owner = to })
	-- Messages for one who is away would pile up to their limit, and then no letter could be sent.
	if draft.to.is_online then
		records.append(transaction, "post", { to = to, name = "letter", data = draft.sender })
	end
	return key
end

--- If the sender is deleted, the recipient keeps the goods. If both are, the goods are destroyed.
local function send_back(key: string, returnable: Returnable, people: { [string]: game.Character })
	local transaction: game.WorldTransaction = { reason = "mail return", remove = { { table = "parcels", key = key } } }
	local letter: Letter? = game.record("letters", key)
	local parcel, sender = game.container(letters.parcel(key)), people[returnable.from]
	if parcel then
		local heir = sender or people[returnable.to]
		local goods: game.Selection = { from = parcel.name, all = true }
		transaction.close = { parcel.name }
		records.append(transaction, "remove", { table = "letters", key = key })
		if heir then
			letters.enclose(transaction, {
				to = heir,
				sender = "The post office",
				subject = `{if sender then "Returned" else "Yours to keep"}: {if letter then letter.subject else "a parcel"}`,
				text = letter and letter.text,
				move = { goods },
			})
		else
			transaction.destroy = { goods }
		end
	end
	game.transact(transaction)
end

local function return_unclaimed(due: number)
	local page = records.overdue("parcels", "returns", due // RETURN_PERIOD_SECONDS)
	local keys, names, ids = {}, {}, {}
	for _, record in page.records do
		table.insert(keys, record.key)
		table.insert(names, letters.parcel(record.key))
		table.insert(ids, record.value.from)
		table.insert(ids, record.value.to)
	end
	-- Each of these is one trip to the database, where `send_back` would make one for every parcel.
	game.records("letters", keys)
	game.containers(names)
	local people = game.characters(ids)
	for _, record in page.records do
		send_back(record.key, record.value, people)
	end
end

local function tell_of_unread(player: Entity)
	if game.page("letters", { sort = "unread", equal = { player.character, true }, limit = 1 }).records[1] then
		player:tell("You have unread mail.")
	end
end

--- `mail.setup` calls this.
function letters.setup(return_seconds: number)
	settings.return_seconds = return_seconds
	game.table("letters", { sorts = { inbox = { "to", "sent" }, unread = { "to", "is_unread" } } })
	game.table("parcels", { sorts = { returns = { "returns" } } })
	game.every("mail_returns", RETURN_PERIOD_SECONDS, return_unclaimed)
	game.on_enter(tell_of_unread)
	game.on_message("letter", function(player, sender)
		player:tell(`You have a new letter. From: {sender}`)
	end)
end

return letters
