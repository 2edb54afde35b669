--!strict
-- The types of `require("@tessera/test")`, for editors. `tessera test` has the module built in.
--
-- Each test gets a fresh world, and plays in it as real clients do. Time is simulated, in seconds,
-- and passes only in the calls that act or wait.

--- An area, as "space/area", or a position in the map's coordinates. The space defaults to the
--- player's own, or to that of the start.
export type Place = string | { space: string?, x: number, y: number }

--- Counts by item key. Money is "gold".
export type Goods = { [string]: number }

--- Amounts by stat, as in `items.toml`.
export type Bonus = { [string]: number }

--- Items of one kind in a bag or a container, as they were when they were read.
export type Stack = {
	id: string,
	item: string,
	count: number,
	data: any,
	bonus: Bonus,
	bound: boolean,
	--- The slot in which it is worn.
	worn: string?,
}

--- Items to be made. `count` is 1 by default. Only an item that does not stack can have the rest.
export type NewItem = { item: string, count: number?, data: any, bonus: Bonus?, bound: boolean? }

--- A stack from `items`, or the key of an item, which stands for the oldest stack that will do.
export type Item = Stack | string

--- One side of a trade: counts by item key, and whole stacks, as in `{ sword, gold = 5, potion = 2 }`.
export type Offer = { [string | number]: number | Stack }

export type Container = {
	name: string,
	--- A character's id, or nil for the world.
	owner: string?,
	size: number,
	gold: number,
	--- Oldest first.
	items: { Stack },
}

--- Records in the order of their keys.
export type PageQuery = {
	prefix: string?,
	descending: boolean?,
	--- The `next` of the page before.
	after: string?,
	--- By default 20, and at most 100.
	limit: number?,
}

export type Page = {
	records: { { key: string, value: any } },
	--- Nil on the last page.
	next: string?,
}

--- One of the library's panels, as it was shown.
export type Panel = {
	key: string,
	title: string,
	--- The line about the last press.
	error: string?,
	success: string?,
	--- All that it shows, with a line for each row. An item reads as "3 ore", by its key, gold as
	--- "250 gold", progress as "2/5", and a button as "[Buy]", or "(Buy)" if it is disabled.
	text: string,
	--- The lines of all its lists' rows, such as "1 sword | 250 gold | [Buy]".
	rows: { string },
	--- Its blocks, as the client got them.
	body: { any },
}

--- A skill or a buff's pulse that has hit. `source` is the attacker's `id`, unless it was hidden.
export type Hit = { source: string?, cause: string, damage: number, missed: boolean, label: string? }

--- Health from a skill, a buff or an item.
export type Heal = { cause: string, health: number }

--- Something that a player sees. It is kept up to date while in view, and then stays as last seen.
--- It equals any other entity or player with the same `id`.
export type Entity = {
	read id: string,
	--- The key of its class, monster, NPC or prop, or "item:KEY" for what lies on the ground.
	read kind: string,
	read name: string,
	read is_in_view: boolean,
	read is_alive: boolean,
	read is_player: boolean,
	read is_monster: boolean,
	read is_npc: boolean,
	read is_prop: boolean,
	read is_hidden: boolean,
	--- Of a player or a monster.
	read faction: string?,
	--- Of a pet, if the player has seen its owner.
	read owner: Entity?,
	read health: number,
	read health_max: number,
	read level: number,
	read space: string,
	read x: number,
	read y: number,
	--- A property that the scripts have declared.
	get: (self: Entity, name: string) -> any,
	has_buff: (self: Entity, buff: string) -> boolean,
	--- 0 if it does not have the buff.
	stacks: (self: Entity, buff: string) -> number,
	--- All that the player has seen it take, oldest first.
	hits: (self: Entity) -> { Hit },
	heals: (self: Entity) -> { Heal },
	--- What a player wears. Of an item on the ground, its one stack.
	items: (self: Entity) -> { Stack },
}

--- An entity, another player, or the nearest living one of a kind, as `find` gives it.
export type Target = Entity | Player | string

--- A call that acts returns once the server has answered and the news has come. If the server
--- refuses, the test fails: see `refused`.
export type Player = {
	read id: string,
	--- Its lasting id, as scripts know it.
	read character: string,
	read kind: string,
	read name: string,
	read is_alive: boolean,
	read is_hidden: boolean,
	read faction: string,
	read health: number,
	read health_max: number,
	read level: number,
	read space: string,
	read x: number,
	read y: number,
	read mana: number,
	read attack: number,
	read defence: number,
	read experience: number,
	--- In an instanced space, a number that those in the same copy share.
	read instance: number?,
	--- The names of its party's members, the leader first. Empty if it is in none.
	read party: { string },
	--- All that it has, worn or not, and its gold.
	read bag: Goods,
	--- The labels of the named channels in which it can speak, sorted.
	read channels: { string },
	--- The panel that it has open.
	read panel: Panel?,

	-- Reading.

	--- A public or an owner-only property.
	get: (self: Player, name: string) -> any,
	has_buff: (self: Player, buff: string) -> boolean,
	stacks: (self: Player, buff: string) -> number,
	--- All that it has taken since it last entered the world or respawned, oldest first.
	hits: (self: Player) -> { Hit },
	heals: (self: Player) -> { Heal },
	--- With all bonuses. "health" and "mana" are its maximums.
	stat: (self: Player, stat: string) -> number,
	--- In order.
	skills: (self: Player) -> { string },
	knows: (self: Player, skill: string) -> boolean,
	--- How many of an item it has, or how much "gold".
	count: (self: Player, item: string) -> number,
	--- What it has, worn or not, oldest first. With `item`, only those of that key.
	items: (self: Player, item: string?) -> { Stack },
	is_door_open: (self: Player, door: string) -> boolean,
	--- The living of a kind that it sees now, the nearest first.
	near: (self: Player, kind: string) -> { Entity },
	--- Its living pets that it sees now, the nearest first.
	pets: (self: Player) -> { Entity },
	--- Whether that is in its view now.
	sees: (self: Player, target: Target) -> boolean,

	-- Waiting: by default for up to 15 seconds, after which the test fails.

	--- The nearest living one of a kind.
	find: (self: Player, kind: string, seconds: number?) -> Entity,
	--- The fields of the oldest event of that name that no call has yet taken: one sent to the
	--- player, or shown by an entity that it sees.
	expect_event: (self: Player, name: string, seconds: number?) -> any,
	--- Likewise the oldest notice or line of chat that contains this text.
	expect_chat: (self: Player, text: string, seconds: number?) -> string,
	--- The open panel, once its text contains this.
	expect_panel: (self: Player, text: string, seconds: number?) -> Panel,
	--- These wait, by default for 1 second, and fail if `expect_event` or `expect_chat` would succeed.
	expect_no_event: (self: Player, name: string, seconds: number?) -> (),
	expect_no_chat: (self: Player, text: string, seconds: number?) -> (),

	-- Acting.

	--- To a place in its space, or next to an entity. It also ends when a portal or a script has
	--- moved the player.
	walk_to: (self: Player, goal: Place | Entity | Player) -> (),
	--- Speaks to an NPC, or uses a prop. It walks up to it first.
	interact: (self: Player, target: Target) -> (),
	--- Answers the newest "dialogue" event with the option that contains this text, and takes the
	--- "dialogue" events that came before.
	choose: (self: Player, option: string) -> (),
	--- Opens a panel of the game's menu. `interact` and `choose` open an NPC's.
	open_panel: (self: Player, key: string) -> Panel,
	close_panel: (self: Player) -> (),
	--- Fills in the panel's input with this name or label, for the presses that follow. An input for a
	--- stack takes an item, and a `count` if it is not the whole stack.
	fill: (self: Player, input: string, value: Item | number, count: number?) -> (),
	--- Presses the first button or tab with this text, or else that contains it. With `row`, only in a
	--- row whose line contains that. It gives the panel that follows. An action's error is a refusal.
	press: (self: Player, button: string, row: string?) -> Panel,
	--- Clicks the panel's first slot with an item of this key, or the slot at this place from 1.
	pick: (self: Player, slot: string | number) -> Panel,
	--- A field may be an entity.
	request: (self: Player, name: string, fields: { [string]: any }?) -> (),
	--- Once, from where it stands. The target may be the player itself. An area must be given with its
	--- space, as "space/area".
	cast: (self: Player, skill: string, target: (Target | Place)?) -> (),
	--- Follows and attacks it until it is dead, or `done` is true, for up to 300 seconds. The skill
	--- defaults to the player's first that does damage.
	fight: (self: Player, target: Target, options: { skill: string?, done: (() -> boolean)? }?) -> Entity,
	--- Walks to the nearest of that item on the ground, and takes it.
	pick_up: (self: Player, item: string) -> (),
	--- Does so with all that it sees on the ground and that is not reserved for another.
	loot: (self: Player) -> (),
	--- By default the whole stack.
	drop: (self: Player, item: Item, count: number?) -> (),
	use: (self: Player, item: Item) -> (),
	equip: (self: Player, item: Item) -> (),
	unequip: (self: Player, item: Item) -> (),
	--- Makes an offer to a player who is near, in place of its last.
	offer: (self: Player, partner: Player, offer: Offer) -> (),
	--- Accepts the two offers as it now sees them. The second to accept makes the swap.
	accept_trade: (self: Player) -> (),
	cancel_trade: (self: Player) -> (),
	--- A whole trade: it walks up to the partner, both offer, and both accept.
	trade: (self: Player, partner: Player, gives: Offer, gets: Offer?) -> (),
	--- Walks up to it first.
	use_door: (self: Player, door: string, open: boolean) -> (),
	--- A line that starts with "/" is a chat command.
	say: (self: Player, text: string, channel: ("near" | "party" | "world")?) -> (),
	--- In the named channel with this label.
	say_in: (self: Player, label: string, text: string) -> (),
	--- To a player, or to the character with this name.
	whisper: (self: Player, to: Player | string, text: string) -> (),
	invite: (self: Player, guest: Player) -> (),
	accept: (self: Player, host: Player) -> (),
	leave_party: (self: Player) -> (),
	respawn: (self: Player) -> (),
	--- Returns once the character has left the world, which after a fight takes a while.
	log_out: (self: Player) -> (),
	log_in: (self: Player) -> (),
	--- Logs out if need be, and deletes the character, as its player would.
	delete: (self: Player) -> (),
	--- As `tessera player mute` and `unmute` do.
	mute: (self: Player) -> (),
	unmute: (self: Player) -> (),
}

--- How a character was last saved. What is left out is as for a new one.
export type Character = {
	class: string?,
	at: Place?,
	items: Goods?,
	--- More items, which may have attributes.
	stacks: { NewItem }?,
	experience: number?,
	health: number?,
	--- The scripts' variables.
	variables: { [string]: any }?,
	--- Skills beside those of its class.
	learned: { string }?,
	--- By name, as a script's `set_bonus` sets them.
	bonuses: { [string]: Bonus }?,
	faction: string?,
}

export type Test = {
	--- Declares a test, as its file loads.
	test: (name: string, body: () -> ()) -> (),

	-- These are called in a test, as is `assert`.

	--- Makes a character, and enters the world with it.
	player: (name: string, character: Character?) -> Player,
	wait: (seconds: number) -> (),
	--- Gives what `condition` gave, once that is neither false nor nil. By default for 15 seconds.
	wait_until: <T>(condition: () -> T?, seconds: number?) -> T,
	--- Tables are compared by what they hold.
	equal: (actual: any, expected: any) -> (),
	--- The server must refuse a command in `body` for this reason: a result code in small letters,
	--- such as "refused", "not_owned" or "already_done".
	refused: (reason: string, body: () -> ()) -> (),
	--- Runs `body` for all the players at once, so that their commands go out in the same tick. Gives
	--- for each "ok", or the reason for which a command of its was refused.
	together: (players: { Player }, body: (player: Player, index: number) -> ()) -> { string },

	--- What `game.now()` gives: seconds from 1970.
	now: () -> number,
	--- These put the clock forward, to a time or by some seconds, and return once the schedules have
	--- run the due times that were passed: as after an outage, the last 60 of each. Players stay.
	--- As a test's first call, they start the world at that time, which may also be an earlier one.
	set_clock: (time: number) -> (),
	skip: (seconds: number) -> (),

	--- Calls an `on_operator` hook, as `tessera call` does. Gives its result, or nil and why it was
	--- refused. A repeat with the key of one that was done gets its result. By default the key is new.
	call: (name: string, fields: { [string]: any }?, key: string?) -> (any, string?),

	-- These read the database.

	--- Its value, or nil.
	record: (table: string, key: string) -> any,
	--- The values of all the table's records by key, or of those whose keys start with `prefix`.
	records: (table: string, prefix: string?) -> { [string]: any },
	page: (table: string, query: PageQuery?) -> Page,
	container: (name: string) -> Container?,
	--- Stores these values by key, as a script's `put` would. `owner` is a character's id.
	put: (table: string, values: { [string]: any }, owner: string?) -> (),
}

return (nil :: any) :: Test
