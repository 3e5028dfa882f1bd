-- The list of words, on request or as you type, in Neovim's popup menu.
-- vim.lsp.completion is not used: it opens only at trigger characters, shows late answers on 0.11, and
-- has one set of options for a buffer, which the writer's other servers share.
local accept = require("nextword.accept")
local clients = require("nextword.client")
local cursor = require("nextword.cursor")
local keys = require("nextword.keys")

local M = {}

local KINDS = vim.lsp.protocol.CompletionTriggerKind
local AFTER_SPACE = { triggerKind = KINDS.TriggerCharacter, triggerCharacter = " " }
local WITHIN_WORD = { triggerKind = KINDS.Invoked }

---@type { buf: integer, completeopt: string }? set while the menu is ours, with the option to restore
local owned_menu
---@type nextword.CursorState? where the list was last asked for or dismissed
local last_request
-- complete() ends the previous completion first, which must not count as closing the list.
local is_replacing = false
local suspends_autocomplete = false
---@type nextword.CursorState? where the writer asked for the list, which then follows that word
local requested_at
---@type string the letters that a row replaces
local typed_prefix = ""
---@type table<string, fun()> the keymaps of a list that a key accepts from
local accepting_keys = {}

-- An open menu takes the movement keys, and after Down, Enter inserts a word that nobody chose.
-- Many configurations also map Enter to accept whenever a menu is open, which would swallow line breaks.
local forwarded_keys = {}
local MENU_KEYS = "<CR> <Up> <Down> <S-Up> <S-Down> <PageUp> <PageDown> <kPageUp> <kPageDown>"
for key in MENU_KEYS:gmatch("%S+") do
  forwarded_keys[key] = function()
    if not cursor.is_item_selected() then
      M.dismiss()
    end
    keys.forward_key("list", key)
  end
end

local function is_following()
  local state = requested_at and cursor.get_state()
  return state and state.row == requested_at.row and state.after == requested_at.after
end

function M.is_requested_list_open()
  return owned_menu ~= nil and is_following() and vim.fn.pumvisible() == 1
end

local function acquire_menu()
  local buf = vim.api.nvim_get_current_buf()
  owned_menu = owned_menu
    or { buf = buf, completeopt = vim.api.nvim_get_option_value("completeopt", { scope = "local" }) }
  -- Without noselect the first word is inserted at once, or by Enter.
  vim.bo[buf].completeopt = "menuone,noselect"
  keys.override_keymaps("list", (is_following() or accept.appends_space) and accepting_keys or forwarded_keys)
end

local function release_menu()
  if owned_menu and not is_replacing then
    keys.override_keymaps("list", nil)
    if vim.api.nvim_buf_is_valid(owned_menu.buf) then
      vim.bo[owned_menu.buf].completeopt = owned_menu.completeopt
    end
    owned_menu = nil
  end
end

local function is_foreign_menu_open()
  local mode = vim.fn.complete_info({ "mode" }).mode
  return not owned_menu and (vim.fn.pumvisible() == 1 or (mode ~= "" and mode ~= "eval"))
end

local function set_menu_items(column, rows)
  is_replacing = true
  vim.fn.complete(column + 1, rows)
  is_replacing = false
end

local function close_menu()
  if owned_menu then
    set_menu_items(#cursor.get_state().before, {})
  end
end

local function show_items(result, state, encoding)
  local items = result and result.items or {}
  if is_foreign_menu_open() then
    return
  elseif #items == 0 then
    return close_menu()
  end
  table.sort(items, function(a, b)
    return a.sortText < b.sortText
  end)
  local line = state.before .. state.after
  local rows = vim.tbl_map(function(item)
    local range_end = vim.str_byteindex(line, encoding, item.textEdit.range["end"].character, false)
    local suffix = line:sub(#state.before + 1, range_end)
    return { word = item.textEdit.newText, icase = 1, dup = 1, user_data = { nextword_suffix = suffix } }
  end, items)
  local start = vim.str_byteindex(line, encoding, items[1].textEdit.range.start.character, false)
  typed_prefix = state.before:sub(start + 1)
  acquire_menu()
  set_menu_items(start, rows)
end

local function request_list(context)
  accept.request_spacing()
  cursor.send_request("textDocument/completion", { context = context }, show_items)
end

--- Delete the rest of the word that a completed row replaces, which the popup menu leaves in place.
local function finish_completion(item)
  local suffix, state = vim.tbl_get(item, "user_data", "nextword_suffix"), cursor.get_state()
  if not suffix or not vim.endswith(state.before, item.word) or not vim.startswith(state.after, suffix) then
    return
  elseif suffix ~= "" then
    vim.api.nvim_buf_set_text(0, state.row, #state.before, state.row, #state.before + #suffix, {})
  end
  accept.record({ prefix = typed_prefix, text = item.word, suffix = suffix ~= "" and suffix or nil })
end

--- Close the list, and keep it closed until the text changes.
function M.dismiss()
  last_request, requested_at = cursor.get_state(), nil
  close_menu()
end

local function refresh_list()
  if cursor.is_at(last_request) or cursor.is_item_selected() or is_foreign_menu_open() then
    return
  end
  last_request = cursor.get_state()
  -- Typing directly before other letters is mending a word, not writing one.
  local is_mending = vim.fn.match(last_request.after, [[^\k]]) == 0
  if not is_following() and (is_mending or not last_request.before:find("%S")) then
    return M.dismiss()
  end
  -- Told that a space asked, the server stays silent after a bare list marker.
  request_list(not is_following() and vim.endswith(last_request.before, " ") and AFTER_SPACE or WITHIN_WORD)
end

--- Checked at every key, because such plugins are often loaded at the first InsertEnter.
---@return string? name of whatever else opens a list while typing
function M.find_completion_plugin()
  return (package.loaded["blink.cmp"] and "blink.cmp") or (package.loaded["cmp"] and "nvim-cmp") or nil
end

--- 'autocomplete' in 0.12 holds the menu from the first letter on, so it is off where the server is attached.
local function suspend_autocomplete(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  if
    client
    and client.name == "nextword"
    and vim.fn.exists("+autocomplete") == 1
    and suspends_autocomplete
  then
    vim.api.nvim_buf_call(event.buf, function()
      vim.cmd(event.event == "LspAttach" and "setlocal noautocomplete" or "set autocomplete<")
    end)
  end
end

---@param group integer
---@param options nextword.Options
function M.setup(group, options)
  local automatic, accept_key = options.list, options.keys.accept
  M.automatic, suspends_autocomplete = automatic, automatic or options.numbered
  keys.map_when_attached(group, options.keys.list, "list", function()
    requested_at = cursor.get_state()
    request_list(WITHIN_WORD)
  end)
  accepting_keys = vim.tbl_extend("error", forwarded_keys, {})
  if accept_key then
    accepting_keys[accept_key] = function()
      if vim.fn.pumvisible() == 0 then
        return keys.forward_key("list", accept_key)
      end
      keys.feed(cursor.is_item_selected() and "<C-y>" or "<C-n><C-y>", accept.append_space)
    end
  end
  local function add_autocmd(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, callback = callback })
  end
  add_autocmd({ "TextChangedI", "TextChangedP" }, function()
    -- A list that was asked for follows the typing to the end of its word.
    if
      (automatic == true or (automatic and not M.find_completion_plugin()) or is_following())
      and clients.get_current()
    then
      refresh_list()
    end
  end)
  add_autocmd("InsertCharPre", function()
    last_request = nil
    requested_at = vim.fn.match(vim.v.char, [=[\k\|['’]]=]) == 0 and requested_at or nil
  end)
  add_autocmd("CompleteDone", function()
    if not is_replacing then
      finish_completion(vim.v.completed_item)
      if vim.v.event.reason == "accept" or vim.v.event.reason == "cancel" then
        last_request, requested_at = cursor.get_state(), nil
      end
    end
    release_menu()
  end)
  add_autocmd("InsertLeave", function()
    requested_at = nil
    release_menu()
  end)
  add_autocmd({ "LspAttach", "LspDetach" }, suspend_autocomplete)
end

return M
